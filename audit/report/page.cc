#include <fmt/format.h>

#include "audit/report/report.h"
#include "embedded/audit.js.h"
#include "io/html.h"
#include "io/json.h"

namespace foresail::audit {
namespace {

constexpr std::string_view kTable =
    R"(<h2>Workloads <small>Click a heading to sort, or a workload for its timeline.</small></h2>
<article class="wide" id="workloads">{}
<p class="note">Ran, Simulated and Foresail are mean replicas: what really ran, its own autoscaler in the simulation, and Foresail there.
A workload is short while it has more load than its ready replicas can serve. Money is for a month, and the last column needs a search to confirm it.</p></article>
<h2>Timelines <small>Times are UTC, and a cross marks a spell short of capacity. Click to zoom.</small></h2>
)";

std::string DataOf(const Timeline& timeline) {
  JsonWriter json;
  json.Object([&] {
    json.Field("start", timeline.start);
    json.Field("step", Seconds(timeline.step));
    json.Key("needed").Array(timeline.needed);
    json.Key("lines").Objects(timeline.lines, [&](const Timeline::Line& line) {
      json.Field("name", line.name);
      json.Key("ready").Array(line.ready);
      std::vector<std::size_t> short_points;
      for (std::size_t i = 0; i < line.is_short.size(); ++i) {
        if (line.is_short[i]) short_points.push_back(i);
      }
      json.Key("short").Array(short_points);
    });
  });
  return json.Text();
}

std::string Section(const Finding& finding, bool is_open) {
  const std::vector<std::string> sentences = Sentences(finding);
  std::string html =
      fmt::format("<article><details{}><summary><b>{}</b> {}: {}</summary>\n", is_open ? " open" : "",
                  EscapeHtml(finding.target().ToString()), NameOf(finding.verdict), EscapeHtml(sentences.front()));
  for (const std::string& sentence : std::span(sentences).subspan(1))
    html += fmt::format("<p>{}</p>\n", EscapeHtml(sentence));
  if (!finding.timeline.needed.empty())
    html += fmt::format(R"(<div class="charts tall" data-workload="{}"></div>)", EscapeHtml(DataOf(finding.timeline)));
  return html + "</details></article>\n";
}

}  // namespace

std::string RenderPage(const Results& results, const Price& price, std::string_view source) {
  constexpr std::ptrdiff_t kOpenAtFirst = 3;
  std::string body = "<article>";
  for (const std::string& line : Summary(results, price))
    body += fmt::format("<p class=\"why\">{}</p>\n", EscapeHtml(line));
  body += "</article>\n" + fmt::format(kTable, HtmlTable(WorkloadTable(results, price)));
  for (const Finding& finding : results.findings)
    body += Section(finding, &finding - results.findings.data() < kOpenAtFirst);
  return RenderReport("audit", source, body, embedded::kAuditJs);
}

}  // namespace foresail::audit
