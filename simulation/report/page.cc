#include "simulation/report/page.h"

#include <fmt/format.h>

#include "embedded/chart.min.js.h"
#include "embedded/replay.js.h"
#include "embedded/report.css.h"
#include "io/html.h"

namespace foresail {
namespace {

constexpr std::string_view kPage = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Foresail {command} of {source}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<h1>Foresail {command}</h1>
<pre>{source}</pre>
{body}
<script>{chart_js}</script>
<script>{script}{more_script}</script>
</body>
</html>
)";

}  // namespace

std::string HtmlTable(const TextTable& table) {
  std::string html;
  for (const auto& row : table) {
    html += "<tr>";
    for (const std::string& cell : row) {
      html += fmt::format("<{0}>{1}</{0}>", &row == table.data() ? "th" : "td", EscapeHtml(cell));
    }
    html += "</tr>\n";
  }
  return "<table>" + html + "</table>";
}

std::string RenderReport(std::string_view command, std::string_view source, std::string_view body,
                         std::string_view more_script) {
  using fmt::arg;
  return fmt::format(kPage, arg("command", command), arg("source", EscapeHtml(source)), arg("body", body),
                     arg("style", embedded::kReportCss), arg("chart_js", embedded::kChartJs),
                     arg("script", embedded::kReportJs), arg("more_script", more_script));
}

std::string SeriesCell(const Labels& labels) {
  std::string quoted = ",\"";
  for (const char c : labels.ToString()) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace foresail
