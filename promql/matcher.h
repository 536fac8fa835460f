#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "series/labels.h"

namespace re2 {
class RE2;
}

namespace foresail {

// The label that marks the forecasts which we serve by remote read.
inline constexpr std::string_view kMarkerName = "source";
inline constexpr std::string_view kMarkerValue = "foresail";

// One condition of a selector. It never changes, so threads may share it.
class Matcher {
 public:
  enum class Type { kEqual = 0, kNotEqual = 1, kRegex = 2, kNotRegex = 3 };  // Numbered as on the wire.

  // Throws InputError for a bad regex.
  Matcher(Type type, std::string name, std::string value);

  // A regex must match the whole value. A missing label has the empty value.
  bool Matches(std::string_view value) const;

  Type type() const { return type_; }
  const std::string& name() const { return name_; }
  const std::string& value() const { return value_; }

 private:
  Type type_;
  std::string name_;
  std::string value_;
  std::shared_ptr<const re2::RE2> regex_;
};

// Escapes no more than it must, so that Prometheus still sees a literal and looks it up in its index.
std::string EscapeRegex(std::string_view text);

bool MatchesAll(std::span<const Matcher> matchers, const Labels& labels);

}  // namespace foresail
