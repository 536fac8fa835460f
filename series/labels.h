#pragma once

#include <compare>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace foresail {

inline constexpr std::string_view kMetricNameLabel = "__name__";

struct Label {
  std::string name;
  std::string value;

  std::strong_ordering operator<=>(const Label&) const = default;  // NOLINT(modernize-use-nullptr): a false finding.
  void Persist(auto& archive) { archive(name, value); }
};

// The identity of a series, sorted by name. As in Prometheus, an empty value is the same as no label.
class Labels {
 public:
  Labels() = default;
  Labels(std::initializer_list<Label> labels);

  std::string_view Get(std::string_view name) const;
  void Set(std::string_view name, std::string_view value);

  void Reserve(std::size_t count) { labels_.reserve(count); }
  void EraseIf(const auto& is_unwanted) { std::erase_if(labels_, is_unwanted); }

  Labels Only(std::span<const std::string> names) const;
  Labels Without(std::span<const std::string> names) const;

  // As a PromQL selector: {deployment="web", namespace="shop"}.
  std::string ToString() const;

  auto begin() const { return labels_.begin(); }
  auto end() const { return labels_.end(); }
  bool empty() const { return labels_.empty(); }

  std::strong_ordering operator<=>(const Labels&) const = default;  // NOLINT(modernize-use-nullptr): as above.
  void Persist(auto& archive) { archive(labels_); }

 private:
  std::vector<Label> labels_;
};

// `text` as a double-quoted PromQL string.
std::string QuotePromql(std::string_view text);

}  // namespace foresail
