#include "simulation/report/backtest_page.h"

#include <fmt/format.h>

#include "io/html.h"
#include "simulation/report/backtest_results.h"
#include "simulation/verdict.h"

namespace foresail {
namespace {

constexpr std::size_t kMostTimelines = 10;
constexpr std::size_t kMostPoints = 20'000;

constexpr std::string_view kBody =
    R"(<article><p class="why">{verdict}</p>{caveats}<p class="note">{scope}</p></article>
<h2>The load, and its forecast from {horizon} before <small>{timeline_note}</small></h2>
{timelines}
<h2>Each model</h2>
<article><div class="charts" data-scores="{scores}"></div>{models}<p class="note">{legend}</p>
<details><summary>By step ahead</summary>{ahead}</details></article>
{series}
)";

std::string Timeline(const Backtest& backtest, const SeriesResult& series) {
  const std::size_t shown = std::min(series.load.size(), kMostPoints);
  JsonWriter json;
  json.Object([&] {
    json.Field("start", StartOf(backtest.end - static_cast<StepIndex>(shown), backtest.step));
    json.Field("step", Seconds(backtest.step));
    json.Key("load").Array(std::span(series.load).last(shown));
    for (const Bound bound : kBounds) {
      json.Key(NameOf(bound)).Array(std::span(series.foreseen).last(shown), [&](const std::optional<Band>& band) {
        json.Value(band ? (*band)[bound] : kGap);
      });
    }
  });
  const std::string heading =
      series.labels.empty() ? "" : fmt::format("<h3>{}</h3>", EscapeHtml(series.labels.ToString()));
  return fmt::format("<article>{}<div class=\"charts tall\" data-timeline=\"{}\"></div></article>\n", heading,
                     EscapeHtml(json.Text()));
}

}  // namespace

std::string RenderBacktestPage(const Backtest& backtest, std::string_view source) {
  std::string caveats;
  for (const std::string& caveat : Caveats(backtest))
    caveats += fmt::format("<p class=\"problem\">{}</p>", EscapeHtml(caveat));
  const auto drawn = std::span(backtest.series).first(std::min(backtest.series.size(), kMostTimelines));
  std::string timelines;
  for (const SeriesResult& series : drawn) timelines += Timeline(backtest, series);
  const std::string which =
      drawn.size() < backtest.series.size() ? fmt::format("The first {} series. ", drawn.size()) : "";
  const std::string series = backtest.series.size() > 1 ? fmt::format("<h2>Each series</h2><article>{}</article>",
                                                                      HtmlTable(SeriesTable(backtest)))
                                                        : "";
  JsonWriter scores;
  scores.Object([&] { WriteBacktest(backtest, scores); });

  using fmt::arg;
  const std::string body =
      fmt::format(kBody, arg("verdict", Judge(backtest, backtest.series).sentence), arg("caveats", caveats),
                  arg("scope", DescribeScope(backtest)), arg("horizon", FormatDuration(backtest.horizon)),
                  arg("timeline_note", which + "Times are UTC. Click to zoom in and out."), arg("timelines", timelines),
                  arg("scores", EscapeHtml(scores.Text())), arg("models", HtmlTable(ModelTable(backtest))),
                  arg("legend", kFiguresLegend), arg("ahead", HtmlTable(AheadTable(backtest))), arg("series", series));
  return RenderReport("backtest", source, body);
}

}  // namespace foresail
