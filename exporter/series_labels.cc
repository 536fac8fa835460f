#include "exporter/series_labels.h"

#include "rules/config/exported_labels.h"

namespace foresail {

std::vector<ExportedSeries> ExportSeries(const RuleSnapshot& rule) {
  std::set<std::string> names;
  for (const SeriesStatus& series : rule.series) {
    for (const Label& label : series.labels) names.insert(label.name);
  }
  const std::map<std::string, std::string> renamed = RenamedForExport(names);

  std::vector<ExportedSeries> exported;
  for (const SeriesStatus& series : rule.series) {
    Labels labels = series.labels;
    for (const auto& [from, to] : renamed) {
      labels.Set(to, std::string(labels.Get(from)));
      labels.Set(from, "");
    }
    labels.Set("rule", rule.config->name);
    exported.push_back({std::move(labels), &series});
  }
  return exported;
}

}  // namespace foresail
