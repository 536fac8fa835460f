#include "rules/live/join.h"

#include <fmt/format.h>

#include <algorithm>

namespace foresail {

Join::Join(std::vector<GridSeries> series, std::vector<std::string> match_on, Unlabelled unlabelled)
    : series_(std::move(series)),
      match_on_(std::move(match_on)),
      shared_(unlabelled == Unlabelled::kEveryLoad && series_.size() == 1 && series_.front().labels.empty()) {
  for (const std::string& name : match_on_) {
    const auto lacks = [&](const GridSeries& one) { return one.labels.Get(name).empty(); };
    if (!shared_ && std::all_of(series_.begin(), series_.end(), lacks)) unused_names_.push_back(name);
  }
}

// In PromQL such a label matches everything, so a typo in it would give one workload another's figures.
const std::string* Join::LabelOnNeitherSide(const Labels& load) const {
  const auto name =
      std::find_if(unused_names_.begin(), unused_names_.end(), [&](const auto& n) { return load.Get(n).empty(); });
  return name == unused_names_.end() ? nullptr : &*name;
}

std::string Join::DescribeMismatch(const Labels& load) {
  if (const std::string* name = LabelOnNeitherSide(load)) {
    return fmt::format("cannot be matched on {}, a label that neither it nor the load {} has; correct match_on", *name,
                       load.ToString());
  }
  const std::string key = (match_on_.empty() ? load : load.Only(match_on_)).ToString();
  if (const auto matches = Matches(load); matches.size() > 1) {
    const Labels& other = matches[1]->labels;
    const auto differs = std::ranges::find_if(matches[0]->labels, [&](const Label& label) {
      return other.Get(label.name) != label.value && load.Get(label.name).empty();
    });
    if (differs != matches[0]->labels.end()) {
      return fmt::format(
          "has {0} series for {1}, which differ in {2}, a label that expr does not give. If {2} tells workloads apart, "
          "make expr give it; otherwise wrap this query in max by (...)",
          matches.size(), key, differs->name);
    }
    return fmt::format("has {} series for {}; add labels to match_on, or wrap it in max by (...)", matches.size(), key);
  }
  return fmt::format(
      "has no series for {}; check its labels against match_on, and that any comparison in it has `bool`", key);
}

std::span<const GridSeries* const> Join::Matches(const Labels& load) {
  if (LabelOnNeitherSide(load)) return {};
  std::vector<std::string> names = match_on_;
  if (names.empty()) {
    for (const Label& label : load) names.push_back(label.name);
  }
  if (shared_) names.clear();
  const auto compare = [&](const Labels& a, const Labels& b) {
    for (const std::string& name : names) {
      if (const int order = a.Get(name).compare(b.Get(name)); order != 0) return order;
    }
    return 0;
  };
  const auto [entry, is_new] = indexes_.try_emplace(names);
  Index& index = entry->second;
  if (is_new) {
    for (const GridSeries& one : series_) index.push_back(&one);
    const auto is_before = [&](const GridSeries* a, const GridSeries* b) { return compare(a->labels, b->labels) < 0; };
    if (!std::ranges::is_sorted(index, is_before)) std::ranges::stable_sort(index, is_before);
  }
  const auto first = std::ranges::partition_point(index, [&](auto* one) { return compare(one->labels, load) < 0; });
  return {first, std::find_if(first, index.end(), [&](auto* one) { return compare(one->labels, load) != 0; })};
}

}  // namespace foresail
