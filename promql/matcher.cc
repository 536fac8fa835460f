#include "promql/matcher.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "series/error.h"

namespace foresail {

Matcher::Matcher(Type type, std::string name, std::string value)
    : type_(type), name_(std::move(name)), value_(std::move(value)) {
  if (type != Type::kRegex && type != Type::kNotRegex) return;
  RE2::Options options(RE2::Quiet);
  options.set_dot_nl(true);
  regex_ = std::make_shared<RE2>(value_, options);
  if (!regex_->ok()) {
    throw InputError(
        fmt::format("the regex for {} is not valid: {}; write it in RE2's syntax", name_, regex_->error()));
  }
}

bool Matcher::Matches(std::string_view value) const {
  const bool found = regex_ ? RE2::FullMatch(value, *regex_) : value == value_;
  return found == (type_ == Type::kEqual || type_ == Type::kRegex);
}

std::string EscapeRegex(std::string_view text) {
  std::string regex;
  for (const char c : text) {
    if (std::string_view(R"(\.+*?()|[]{}^$)").find(c) != std::string_view::npos) regex += '\\';
    regex += c;
  }
  return regex;
}

bool MatchesAll(std::span<const Matcher> matchers, const Labels& labels) {
  return std::all_of(matchers.begin(), matchers.end(),
                     [&](const Matcher& matcher) { return matcher.Matches(labels.Get(matcher.name())); });
}

}  // namespace foresail
