#include "exporter/status/row.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/text.h"
#include "rules/config/workload_path.h"

namespace foresail {

Row::Row(const RuleSnapshot& of_rule, const SeriesStatus* of_series)
    : rule(&of_rule),
      series(of_series),
      troubles(of_series ? TroublesOf(*of_rule.config, *of_series) : TroublesOf(of_rule)) {
  for (const Trouble& trouble : troubles) {
    if (!Has(NameOf(trouble.kind))) marks.push_back(NameOf(trouble.kind));
  }
  if (troubles.empty()) marks.push_back(NameOf(series ? series->state : rule->state_without_series));
  if (series && series->decision && series->decision->burst) marks.push_back(kBurstMark);
}

Labels Row::Identity() const {
  if (!series) return {};
  const auto& scale = rule->config->scale;
  const std::optional<WorkloadPath> path = scale ? SplitWorkloadPath(scale->names.workload) : std::nullopt;
  if (!path || !series->labels.empty()) return series->labels;
  const std::string kind = path->kind.value_or("Deployment");
  return {{"namespace", path->name_space}, {Lowercase(kind.substr(kind.rfind('/') + 1)), path->name}};
}

std::string Row::Name() const {
  const Labels labels = Identity();
  if (labels.empty()) return rule->config->name;
  std::vector<std::string_view> values;
  for (const Label& label : labels)
    values.insert(label.name == "namespace" ? values.begin() : values.end(), label.value);
  return fmt::format("{}", fmt::join(values, "/"));
}

bool Row::Has(std::string_view mark) const {
  return mark == kTroubleMark ? !troubles.empty() : std::ranges::find(marks, mark) != marks.end();
}

web::List Row::Badges() const {
  return web::ListOf(marks, [](std::string_view mark) {
    return web::Fields{{"mark", std::string(mark)}, {"tone", ToneOf(mark)}};
  });
}

std::string ToneOf(std::string_view mark) {
  const bool is_trouble = std::ranges::find(kTroubleNames, mark) != kTroubleNames.end();
  return std::string(is_trouble ? kTroubleMark : mark);
}

}  // namespace foresail
