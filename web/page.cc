#include "web/page.h"

#include <fmt/chrono.h>

#include <span>
#include <stdexcept>

#include "embedded/chart.min.js.h"
#include "embedded/charts.js.h"
#include "embedded/page.css.h"
#include "embedded/page.html.h"
#include "embedded/table.html.h"

namespace foresail::web {

std::string RenderPage(std::string_view body, Fields fields) {
  fields.emplace("body.html", Partial(body));
  fields.emplace("table.html", Partial(embedded::kTableHtml));
  kainjow::mustache::mustache page{std::string(embedded::kPageHtml)};
  std::string html = page.render(fields);
  if (!page.is_valid()) throw std::logic_error("a page's template is broken: " + page.error_message());
  return html;
}

Fields Table(const std::vector<std::vector<std::string>>& rows) {
  return {{"headings", ListOf(rows.front())}, {"rows", ListOf(std::span(rows).subspan(1), [](const auto& cells) {
                                                 return Fields{{"cells", ListOf(cells)}};
                                               })}};
}

std::string FormatClock(Timestamp time) {
  return fmt::format("{:%F %T}", fmt::gmtime(static_cast<std::time_t>(UnixSeconds(time))));
}

std::string SharedScript() { return fmt::format("{}\n{}", embedded::kChartJs, embedded::kChartsJs); }

std::string_view SharedStyle() { return embedded::kPageCss; }

}  // namespace foresail::web
