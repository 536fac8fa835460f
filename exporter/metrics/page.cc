#include "exporter/metrics/page.h"

#include <fmt/compile.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <cmath>

namespace foresail {
namespace {

// The lines HELP and TYPE.
std::string HeadOf(const metric::Info& metric) {
  const bool counts = metric.name.ends_with("_total");
  return prometheus::TextSerializer().Serialize(
      {{.name = std::string(metric.name),
        .help = std::string(metric.help),
        .type = counts ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge}});
}

void WriteLabel(const Label& label, std::string& text) {
  text.append(label.name).append("=\"");
  std::string_view rest = label.value;
  const auto is_special = [](char c) { return c == '"' || c == '\\' || c == '\n'; };
  for (const char* special = nullptr; (special = std::ranges::find_if(rest, is_special)) != rest.end();) {
    text.append(rest.begin(), special).append({'\\', *special == '\n' ? 'n' : *special});
    rest = {special + 1, rest.end()};
  }
  text.append(rest).append("\",");
}

}  // namespace

// The library takes several times as long over a sample, which a fleet would feel at every scrape.
void MetricsPage::Add(const metric::Info& metric, const Labels& labels, std::optional<double> value,
                      std::initializer_list<Label> more_labels) {
  if (!value || !std::isfinite(*value)) return;
  auto found = families_.find(metric.name);
  if (found == families_.end()) found = families_.emplace(metric.name, HeadOf(metric)).first;

  sorted_.clear();
  for (const Label& label : labels) sorted_.push_back(&label);
  for (const Label& label : more_labels) sorted_.push_back(&label);
  if (more_labels.size() > 0) std::ranges::sort(sorted_, {}, &Label::name);
  line_ = metric.name;
  if (!sorted_.empty()) {
    line_ += '{';
    for (const Label* label : sorted_) WriteLabel(*label, line_);
    line_.back() = '}';
  }
  std::array<char, 32> number{};
  line_.append(number.data(), fmt::format_to(number.data(), FMT_COMPILE(" {}\n"), *value));
  found->second.Append(line_);
}

Body MetricsPage::Text() && {
  Body text;
  for (auto& [name, family] : families_) text.Splice(std::move(family));
  return text;
}

}  // namespace foresail
