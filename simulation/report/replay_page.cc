#include <fmt/format.h>

#include "io/html.h"
#include "io/json.h"
#include "simulation/replay/advice.h"
#include "simulation/report/replay_results.h"

namespace foresail {
namespace {

constexpr std::size_t kMostCharted = 10;
constexpr std::size_t kMostPoints = 10'000;

constexpr std::string_view kCharts =
    R"(<h2>Ready replicas <small>Times are UTC. Click to zoom, or a name to show it.</small></h2>
<article><div class="charts tall" data-replicas="{timeline}"></div></article>
<h2>Cost against lateness <small>Lower and further left is better.</small></h2>
<article><div class="charts tall" data-frontier="{frontier}"></div></article>
)";

// Where ticks must be merged, the load keeps its peak and the pods their trough, so that no shortfall is hidden.
std::string Timeline(const SeriesReplay& series) {
  const Course& course = series.course;
  const std::size_t merged = course.load.size() / kMostPoints + 1;
  const auto points = [&](const auto& values, double scale) {
    std::vector<float> kept;
    for (auto rest = std::span(values); !rest.empty(); rest = rest.subspan(std::min(merged, rest.size()))) {
      const auto [low, high] = std::minmax_element(rest.begin(), rest.begin() + std::min(merged, rest.size()));
      const bool is_load = std::is_floating_point_v<std::remove_cvref_t<decltype(*low)>>;
      kept.push_back(static_cast<float>(std::round(100 * scale * (is_load ? *high : *low)) / 100));
    }
    return kept;
  };
  JsonWriter json;
  json.Object([&] {
    json.Field("start", course.start);
    json.Field("step", static_cast<double>(merged) * Seconds(kTick));
    json.Key("load").Array(points(course.load, 1 / course.model.capacity));
    json.Key("runs").Objects(series.runs, [&](const Run& run) {
      json.Field("name", run.name);
      json.Key("ready").Array(points(run.ready, 1));
    });
  });
  return json.Text();
}

std::string Frontier(const SeriesReplay& series) {
  JsonWriter json;
  const auto write = [&](std::string_view name, const Outcome& outcome) {
    json.Field("name", name);
    json.Field("late", outcome.LateShare());
    json.Field("hours", outcome.replica_hours);
  };
  json.Object([&] {
    json.Key("runs").Objects(series.runs, [&](const Run& run) { write(run.name, run.outcome); });
    json.Key("hpas").Objects(series.frontier,
                             [&](const TriedHpa& hpa) { write(Describe(hpa.settings, series.course), hpa.outcome); });
  });
  return json.Text();
}

}  // namespace

std::string RenderReplayPage(const Replay& replay, std::optional<double> price, std::string_view source) {
  const bool several = replay.series.size() > 1;
  std::string body = fmt::format("<p class=\"note\">{}</p>\n", DescribeScope(replay));
  if (several) {
    body += fmt::format("<h2>All series <small>The first {} at most have charts.</small></h2><article>{}</article>\n",
                        kMostCharted, HtmlTable(OutcomeTable(replay, Totals(replay), price)));
  }
  std::size_t charted = 0;
  for (const SeriesReplay& series : replay.series) {
    body += several ? fmt::format("<h2>{}</h2><article>", EscapeHtml(series.labels.ToString())) : "<article>";
    for (const std::string& sentence : Advise(replay, series).sentences) {
      body += fmt::format("<p class=\"why\">{}</p>", EscapeHtml(sentence));
    }
    body += HtmlTable(OutcomeTable(replay, series.runs, price)) + "</article>\n";
    if (charted++ >= kMostCharted) continue;
    body += fmt::format(kCharts, fmt::arg("timeline", EscapeHtml(Timeline(series))),
                        fmt::arg("frontier", EscapeHtml(Frontier(series))));
  }
  return RenderReport("replay", source, body);
}

}  // namespace foresail
