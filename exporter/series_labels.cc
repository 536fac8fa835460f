#include "exporter/series_labels.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

namespace foresail {
namespace {

constexpr std::array<std::string_view, 9> kTaken{"ahead", "bound", "doubt",  "instance", "job",
                                                 "model", "rule",  "source", "state"};
constexpr std::string_view kPrefix = "exported_";

// Gives renamed labels as many prefixes as it takes to be clear of every name that the rule's series have, so that two
// series can never become one.
class Renamer {
 public:
  explicit Renamer(const RuleSnapshot& rule) {
    std::set<std::string> names;
    for (const SeriesStatus& series : rule.series) {
      for (const Label& label : series.labels) names.insert(label.name);
    }
    std::set<std::string> used = names;
    for (const std::string& name : names) {
      std::string exported = ExportedLabelName(name);
      if (exported == name) continue;
      while (!used.insert(exported).second) exported.insert(0, kPrefix);
      renamed_.emplace_back(name, exported);
    }
  }

  Labels Rename(Labels labels) const {
    for (const auto& [from, to] : renamed_) {
      labels.Set(to, std::string(labels.Get(from)));
      labels.Set(from, "");
    }
    return labels;
  }

 private:
  std::vector<std::pair<std::string, std::string>> renamed_;
};

}  // namespace

std::string ExportedLabelName(std::string_view name) {
  std::string classic(name);
  std::replace_if(
      classic.begin(), classic.end(), [](unsigned char c) { return !std::isalnum(c); }, '_');
  const bool unfit = classic.empty() || std::isdigit(classic.front()) || classic.starts_with("__") ||
                     std::find(kTaken.begin(), kTaken.end(), classic) != kTaken.end();
  return unfit ? std::string(kPrefix) + classic : classic;
}

std::vector<ExportedSeries> ExportSeries(const RuleSnapshot& rule) {
  const Renamer renamer(rule);
  std::vector<ExportedSeries> exported;
  for (const SeriesStatus& series : rule.series) {
    exported.push_back({renamer.Rename(series.labels), &series});
    exported.back().labels.Set("rule", rule.config->name);
  }
  return exported;
}

}  // namespace foresail
