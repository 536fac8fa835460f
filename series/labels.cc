#include "series/labels.h"

#include <fmt/format.h>

#include <algorithm>

namespace foresail {
namespace {

auto PlaceOf(auto& labels, std::string_view name) {
  return std::partition_point(labels.begin(), labels.end(),
                              [&](const Label& label) { return label.name.compare(name) < 0; });
}

bool Contains(std::span<const std::string> names, const Label& label) {
  return std::find(names.begin(), names.end(), label.name) != names.end();
}

}  // namespace

Labels::Labels(std::initializer_list<Label> labels) {
  for (const auto& [name, value] : labels) Set(name, value);
}

std::string_view Labels::Get(std::string_view name) const {
  const auto place = PlaceOf(labels_, name);
  return place != labels_.end() && place->name == name ? place->value : std::string_view{};
}

void Labels::Set(std::string_view name, std::string_view value) {
  const auto place = PlaceOf(labels_, name);
  if (place == labels_.end() || place->name != name) {
    if (!value.empty()) labels_.insert(place, {std::string(name), std::string(value)});
  } else if (value.empty()) {
    labels_.erase(place);
  } else {
    place->value = value;
  }
}

Labels Labels::Only(std::span<const std::string> names) const {
  Labels kept;
  std::ranges::copy_if(labels_, std::back_inserter(kept.labels_),
                       [&](const Label& one) { return Contains(names, one); });
  return kept;
}

Labels Labels::Without(std::span<const std::string> names) const {
  Labels kept = *this;
  kept.EraseIf([&](const Label& label) { return Contains(names, label); });
  return kept;
}

std::string Labels::ToString() const {
  std::string text;
  for (const auto& [name, value] : labels_) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", name, QuotePromql(value));
  }
  return "{" + text + "}";
}

std::string QuotePromql(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    if (static_cast<unsigned char>(c) < ' ') {
      quoted += fmt::format("\\x{:02x}", c);
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

}  // namespace foresail
