#include "rules/config/names.h"

#include <re2/re2.h>

#include "series/labels.h"

namespace foresail {

std::string CheckPlainName(const std::string& name, const YamlValue& place) {
  static const RE2 plain(R"([[:alnum:]][\w.-]{0,62})");
  if (RE2::FullMatch(name, plain)) return name;
  place.Refuse(fmt::format(
      "{} cannot be a name in a placement; use up to 63 letters, digits, dots, dashes and underscores, with a letter "
      "or digit first",
      QuotePromql(name.substr(0, 80))));
}

std::string Names::Add(const YamlValue& name) {
  const auto [entry, is_new] = numbers_.emplace(PlainName(name), numbers_.size());
  if (!is_new) name.Refuse(fmt::format("the {} {} is listed twice; remove or rename one", kind_, entry->first));
  return entry->first;
}

std::size_t Names::NumberOf(const YamlValue& name) const {
  if (const auto found = numbers_.find(PlainName(name)); found != numbers_.end()) return found->second;
  std::vector<std::string_view> known;
  known.reserve(numbers_.size());
  for (const auto& [one, number] : numbers_) known.push_back(one);
  name.Refuse(fmt::format("there is no {} {}; add it, or name one of {}", kind_, name.Text(), fmt::join(known, ", ")));
}

}  // namespace foresail
