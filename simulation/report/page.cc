#include "simulation/report/page.h"

#include <fmt/format.h>

#include <algorithm>

#include "embedded/report.css.h"
#include "embedded/report.html.h"
#include "embedded/spells.html.h"
#include "embedded/terms.html.h"
#include "embedded/timeline.js.h"

namespace foresail {

std::string RenderReport(Report report, const Subject& subject) {
  report.fields.merge(
      web::Fields{{"title", fmt::format("Foresail {} of {}", report.command, subject.name)},
                  {"query", web::IfAny(subject.query)},
                  {"style", fmt::format("{}{}", web::SharedStyle(), embedded::kReportCss)},
                  {"script", fmt::format("{}{}{}", web::SharedScript(), embedded::kReportJs, report.script)},
                  {"results.html", web::Partial(report.results)},
                  {"spells.html", web::Partial(embedded::kSpellsHtml)},
                  {"terms.html", web::Partial(embedded::kTermsHtml)}});
  return web::RenderPage(embedded::kReportHtml, std::move(report.fields));
}

web::Fields Term(std::string_view term, std::string_view meaning, const std::string& value) {
  return {{"term", std::string(term)}, {"meaning", std::string(meaning)}, {"value", web::IfAny(value)}};
}

web::Value WorstSpells(std::vector<Spell> spells, const TimeGrid& grid, const std::vector<std::string>& headings,
                       const std::function<std::vector<std::string>(std::size_t)>& cells_at) {
  constexpr std::size_t kMostListed = 10;
  if (spells.empty()) return false;
  std::ranges::stable_sort(spells, std::greater{}, &Spell::excess);
  spells.resize(std::min(spells.size(), kMostListed));
  const auto row = [&](const Spell& spell) {
    const Timestamp from = grid.At(static_cast<std::int64_t>(spell.first));
    const Timestamp to = grid.At(static_cast<std::int64_t>(spell.end));
    return web::Fields{{"from", fmt::to_string(UnixSeconds(from))},
                       {"to", fmt::to_string(UnixSeconds(to))},
                       {"time", web::FormatClock(from)},
                       {"length", FormatDuration(to - from)},
                       {"cells", web::ListOf(cells_at(spell.worst))}};
  };
  return web::Fields{{"headings", web::ListOf(headings)}, {"rows", web::ListOf(spells, row)}};
}

}  // namespace foresail
