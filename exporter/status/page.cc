#include "exporter/status/page.h"

#include <fmt/format.h>

#include <algorithm>

#include "exporter/forecasts_json.h"
#include "io/html.h"
#include "scaling/explanation.h"

namespace foresail {
namespace {

constexpr std::size_t kRowsPerPage = 20;

// Links are relative, so that the page works behind a proxy's path.
constexpr std::string_view kPage = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Foresail</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="static/status.css">
<script defer src="static/chart.js"></script>
<script defer src="static/status.js"></script>
</head>
<body>
<header>
<h1>Foresail <small>{version}</small></h1>
<form><input type="search" name="q" value="{filter}" placeholder="Filter by rule, label or state" aria-label="Filter"></form>
<nav><a href="metrics">Metrics</a> <a href="api/v1/forecasts">JSON</a></nav>
</header>
<p id="offline" class="problem" hidden>Foresail does not answer, so this page is out of date.</p>
<main>
{main}</main>
</body>
</html>
)";

// A series, or a rule that has none.
struct Row {
  const RuleSnapshot* rule;
  const SeriesStatus* series;
};

std::vector<Row> MatchingRows(const Snapshot& snapshot, const std::string& filter) {
  std::vector<Row> rows;
  for (const auto& rule : snapshot.rules) {
    if (rule->is_all_elsewhere) continue;
    const auto matches = [&](const Labels& labels, State state) {
      return filter.empty() ||
             fmt::format("{} {} {}", rule->config->name, labels.ToString(), NameOf(state)).find(filter) !=
                 std::string::npos;
    };
    if (rule->series.empty() && matches({}, rule->state_without_series)) rows.push_back({rule.get(), nullptr});
    for (const SeriesStatus& series : rule->series) {
      if (matches(series.labels, series.state)) rows.push_back({rule.get(), &series});
    }
  }
  return rows;
}

std::string Paragraph(std::string_view style, std::string_view text) {
  return text.empty() ? "" : fmt::format("<p class=\"{}\">{}</p>\n", style, EscapeHtml(text));
}

std::string Badge(std::string_view word) { return fmt::format(R"(<span class="badge {0}">{0}</span>)", word); }

std::string Summary(const Snapshot& snapshot) {
  std::array<int, kStates.size()> counts{};
  std::string problems;
  if (!snapshot.reload.error.empty()) {
    problems = Paragraph("problem", "The last reload failed, and the old rules run on: " + snapshot.reload.error);
  }
  const Shard& shard = snapshot.shard;
  const std::string scope =
      shard.total > 1 ? fmt::format("Shard {} of {}, with its own series only. ", shard.index, shard.total) : "";
  int troubled = 0;
  for (const auto& rule : snapshot.rules) {
    const auto is_no_total = [](const SeriesStatus& series) { return series.belief.Has(Doubt::kNotTotal); };
    const bool misled = std::any_of(rule->series.begin(), rule->series.end(), is_no_total);
    troubled += !rule->problem.empty() || !rule->warnings.empty() || misled ? 1 : 0;
    for (const SeriesStatus& series : rule->series) ++counts[static_cast<std::size_t>(series.state)];
  }
  return problems +
         Paragraph("note",
                   scope + fmt::format("Rules: {}, of which {} with a problem. Series: {} ready, {} warming, {} stale.",
                                       snapshot.rules.size(), troubled, counts[1], counts[0], counts[2]));
}

std::string RuleHeading(const RuleSnapshot& rule) {
  const RuleConfig& config = *rule.config;
  std::string problems = Paragraph("problem", rule.problem);
  for (std::size_t i = 0; i < std::min(rule.warnings.size(), kRowsPerPage); ++i)
    problems += Paragraph("problem", rule.warnings[i]);
  return fmt::format("<h2>{} <small>{}, every {}</small></h2>\n<pre>{}</pre>\n{}{}", EscapeHtml(config.name),
                     EscapeHtml(config.group), FormatDuration(config.interval), EscapeHtml(config.expr), problems,
                     Paragraph("note", rule.training));
}

std::string Figures(const SeriesStatus& series) {
  std::string figures;
  const auto add = [&](std::string_view name, const std::string& value) {
    figures += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, value);
  };
  const auto add_count = [&](std::string_view name, std::optional<int> count) {
    if (count) add(name, std::to_string(*count));
  };
  if (series.load) add("Load", FormatLoad(*series.load));
  if (const Duration lag = std::chrono::round<std::chrono::seconds>(series.belief.lag); lag > Duration::zero()) {
    add("Lag", FormatDuration(lag));
  }
  if (series.decision) {
    add_count("Predictive", series.decision->proposal.predictive);
    add_count("Reactive", series.decision->proposal.reactive);
    add_count("Current", series.workload->current);
  }
  add_count("Desired", series.desired);
  if (series.learnt) add("Capacity", FormatLoad(series.learnt->capacity));
  if (const auto each = series.LoadPerReadyReplica()) add("Load per replica", FormatLoad(*each));
  if (series.workload && series.workload->startup) add("Start-up", FormatDuration(*series.workload->startup));
  if (const auto& accuracy = series.accuracy) {
    if (accuracy->naive_error > 0)
      add("Error against naive", fmt::format("{:.2f}", accuracy->error / accuracy->naive_error));
    add("p90 held", fmt::format("{:.0f}%", 100 * accuracy->p90_coverage));
  }
  for (const ModelShare& share : series.shares) {
    if (series.shares.size() > 1)
      add(fmt::format("{} weight", share.model), fmt::format("{:.0f}%", 100 * share.weight));
  }
  add("History", FormatDuration(series.history_held));
  return "<dl>" + figures + "</dl>\n";
}

std::string Card(const RuleSnapshot& rule, const SeriesStatus* series) {
  if (!series) {
    const EngineSettings& engine = rule.config->engine;
    return fmt::format("<article><h3>No series {}</h3>\n{}</article>\n", Badge(NameOf(rule.state_without_series)),
                       Paragraph("note", fmt::format("There is no live load, and a forecast needs {} of history.",
                                                     FormatDuration(engine.StepsToForecast() * engine.step))));
  }
  const bool burst = series->decision && series->decision->burst;
  return fmt::format(
      "<article><h3>{} {}{}</h3>\n{}{}{}{}{}<div class=\"charts\" data-chart=\"{}\"></div></article>\n",
      series->labels.empty() ? "Total" : EscapeHtml(series->labels.ToString()), Badge(NameOf(series->state)),
      burst ? Badge("burst") : "", Paragraph("problem", series->belief.not_total),
      Paragraph("why", series->explanation), Paragraph("note", series->learnt ? Explain(*series->learnt) : ""),
      Paragraph("note", series->reason), Figures(*series), EscapeHtml(RenderChartData(*rule.config, *series)));
}

std::string Pager(std::size_t page, std::size_t pages) {
  const auto button = [&](std::string_view text, std::size_t to) {
    return fmt::format(R"(<button form="pager" name="page" value="{}"{}>{}</button>)", to,
                       to < 1 || to > pages ? " disabled" : "", text);
  };
  return fmt::format("<footer>{} Page {} of {} {}</footer>\n", button("Previous", page - 1), page, pages,
                     button("Next", page + 1));
}

}  // namespace

std::string RenderStatusPage(const Snapshot& snapshot, const StatusView& view) {
  const std::vector<Row> rows = MatchingRows(snapshot, view.filter);
  const std::size_t pages = std::max<std::size_t>(1, (rows.size() + kRowsPerPage - 1) / kRowsPerPage);
  const std::size_t page = std::clamp<std::size_t>(view.page, 1, pages);
  const std::size_t first = (page - 1) * kRowsPerPage;
  std::string main = Summary(snapshot);
  for (std::size_t i = first; i < std::min(rows.size(), first + kRowsPerPage); ++i) {
    if (i == first || rows[i].rule != rows[i - 1].rule) main += RuleHeading(*rows[i].rule);
    main += Card(*rows[i].rule, rows[i].series);
  }
  if (rows.empty() && !view.filter.empty()) main += Paragraph("note", "Nothing matches the filter.");
  if (pages > 1) {
    main +=
        fmt::format(R"(<form id="pager"><input type="hidden" name="q" value="{}"></form>)", EscapeHtml(view.filter));
    main += Pager(page, pages);
  }
  return fmt::format(kPage, fmt::arg("version", FORESAIL_VERSION), fmt::arg("filter", EscapeHtml(view.filter)),
                     fmt::arg("main", main));
}

}  // namespace foresail
