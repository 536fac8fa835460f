#include "exporter/status/workload.h"

#include <fmt/format.h>

#include <algorithm>

#include "exporter/status/chart_data.h"
#include "exporter/status/row.h"
#include "scaling/explanation.h"
#include "series/hash.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kChangesOnPage = 500;

// How far the charts reach, back and ahead. The first choice is the horizon, which has no name in a link.
constexpr auto kRanges = std::to_array<Duration>({1h, 6h, 24h});

class Figures {
 public:
  void Add(const std::string& name, const std::string& value) {
    list_.emplace_back(web::Fields{{"name", name}, {"value", value}});
  }
  void Add(const std::string& name, std::optional<int> count) {
    if (count) Add(name, std::to_string(*count));
  }
  void Add(const std::string& name, std::optional<double> load) {
    if (load) Add(name, FormatLoad(*load));
  }

  const web::List& list() const { return list_; }

 private:
  web::List list_;
};

web::List Headline(const SeriesStatus& series) {
  Figures figures;
  figures.Add("Load", series.load);
  figures.Add("Desired replicas", series.desired);
  if (series.decision) {
    figures.Add("Current", series.workload->current);
    figures.Add("Predictive", series.decision->proposal.predictive);
    figures.Add("Reactive", std::optional(series.decision->proposal.reactive));
  }
  if (series.learnt) figures.Add("Capacity", FormatLoad(series.learnt->capacity));
  figures.Add("Load per replica", series.LoadPerReadyReplica());
  return figures.list();
}

web::List Details(const SeriesStatus& series) {
  Figures figures;
  figures.Add("History", FormatDuration(series.history_held));
  if (const Duration lag = std::chrono::round<std::chrono::seconds>(series.belief.lag); lag > 0s)
    figures.Add("Lag", FormatDuration(lag));
  if (series.workload && series.workload->startup) figures.Add("Start-up", FormatDuration(*series.workload->startup));
  if (const auto& accuracy = series.accuracy) {
    if (accuracy->naive_error > 0)
      figures.Add("Error against the last value", fmt::format("{:.2f}", accuracy->error / accuracy->naive_error));
    figures.Add("Time under p90", fmt::format("{:.0f}%", 100 * accuracy->p90_coverage));
  }
  for (const ModelShare& share : series.shares) {
    if (series.shares.size() > 1)
      figures.Add(fmt::format("Weight of {}", share.model), fmt::format("{:.0f}%", 100 * share.weight));
  }
  return figures.list();
}

web::Fields Charts(const RuleConfig& rule, const SeriesStatus& series, std::span<const CountChange> changes,
                   Timestamp now, View view) {
  const Duration horizon = rule.engine.horizon;
  const auto is_chosen = [&](Duration range) { return range > horizon && FormatDuration(range) == view.range; };
  const auto* const chosen = std::ranges::find_if(kRanges, is_chosen);
  const Duration ahead = chosen == kRanges.end() ? horizon : *chosen;
  const TimeRange range{chosen == kRanges.end() ? series.trail.start : std::min(series.trail.start, now - ahead),
                        now + ahead};
  web::List choices;
  const auto offer = [&](Duration choice) {
    view.range = choice == horizon ? "" : FormatDuration(choice);
    choices.emplace_back(web::Fields{
        {"text", FormatDuration(choice)}, {"link", view.Link() + "#charts"}, {"is_chosen", choice == ahead}});
  };
  offer(horizon);
  for (const Duration choice : kRanges) {
    if (choice > horizon) offer(choice);
  }
  return {{"data", ChartData(rule, series, changes, now, range)},
          {"ranges", choices},
          {"has_evidence", series.learnt && rule.engine.policy->goal && !series.learnt->curve.points().empty()},
          {"lacks_outlook", ahead > horizon && !series.outlook}};
}

// Newest first.
web::Fields Changes(std::vector<CountChange> changes, const View& view) {
  std::ranges::reverse(changes);
  const Pager pager(view, changes.size(), kChangesOnPage);
  const auto row = [&](const CountChange& change) {
    const std::size_t index = &change - changes.data();
    const auto text = [](std::optional<int> count) { return count ? std::to_string(*count) : "none"; };
    const bool follows_another = index + 1 < changes.size() && changes[index + 1].count != change.count;
    return web::Fields{
        {"id", fmt::format("change-{}-{:x}", change.time.time_since_epoch().count(), StableHash(change.reason))},
        {"time", web::FormatClock(change.time)},
        {"before", web::IfAny(follows_another ? text(changes[index + 1].count) : "")},
        {"count", text(change.count)},
        {"reason", change.reason}};
  };
  return {{"since", web::IfAny(changes.empty() ? "" : web::FormatClock(changes.back().time))},
          {"rows", web::ListOf(pager.Of(changes), row)},
          {"pager", pager.Links()}};
}

web::Fields SeriesFields(const RuleConfig& rule, const SeriesStatus& series, Timestamp now, const View& view) {
  const std::vector<CountChange> changes = series.counts.Read(now, rule.engine.keep_for);
  return {{"labels", web::IfAny(series.labels.empty() ? "" : series.labels.ToString())},
          {"explanation", web::IfAny(series.explanation)},
          {"learnt", web::IfAny(series.learnt ? Explain(*series.learnt) : "")},
          {"headline", Headline(series)},
          {"scales", rule.scale.has_value()},
          {"charts", Charts(rule, series, changes, now, view)},
          {"changes", Changes(changes, view)},
          {"state", std::string(NameOf(series.state))},
          {"is_warming", series.state == State::kWarming},
          {"reason", series.reason},
          {"details", Details(series)}};
}

}  // namespace

std::optional<web::Fields> WorkloadFields(const Snapshot& snapshot, const View& view) {
  const auto found = std::ranges::find(snapshot.rules, view.rule, [](const auto& one) { return one->config->name; });
  if (found == snapshot.rules.end()) return std::nullopt;
  const RuleSnapshot& rule = **found;
  const RuleConfig& config = *rule.config;
  const auto series =
      std::ranges::find(rule.series, view.series, [](const SeriesStatus& one) { return one.labels.ToString(); });
  if (series == rule.series.end() && !view.series.empty()) return std::nullopt;

  const Row row(rule, series == rule.series.end() ? nullptr : &*series);
  std::vector<Trouble> troubles = row.troubles;
  if (row.series) {
    std::ranges::move(TroublesOf(rule), std::back_inserter(troubles));
    std::erase_if(troubles, [&](const Trouble& one) { return one.sentence == row.series->explanation; });
  }
  return web::Fields{{"title", row.Name() + " - Foresail"},
                     {"name", row.Name()},
                     {"badges", row.Badges()},
                     {"troubles", web::ListOf(troubles, [](const Trouble& trouble) { return trouble.sentence; })},
                     {"series", row.series ? SeriesFields(config, *row.series, snapshot.now, view) : web::Value(false)},
                     {"rule", config.name},
                     {"rule_link", View{.filter = "rule=" + QuotePromql(config.name)}.Link()},
                     {"series_count", std::to_string(rule.series.size())},
                     {"group", config.group},
                     {"interval", FormatDuration(config.interval)},
                     {"history_needed", FormatDuration(config.engine.StepsToForecast() * config.engine.step)},
                     {"expr", config.expr},
                     {"training", rule.training}};
}

}  // namespace foresail
