#pragma once

#include <string>
#include <vector>

#include "simulation/report/output.h"
#include "simulation/spells.h"
#include "web/page.h"

namespace foresail {

// Only so many series get charts.
inline constexpr std::size_t kMostCharted = 10;

// What is particular to one command's report.
struct Report {
  std::string_view command;
  std::string_view results;  // A template for `fields`. It may include `terms.html` and `spells.html`.
  std::string_view script;
  web::Fields fields;
};

// One page that needs no other file.
std::string RenderReport(Report report, const Subject& subject);

// An item of `terms`, for `terms.html`.
web::Fields Term(std::string_view term, std::string_view meaning, const std::string& value = {});

// For `spells.html`: the worst of spells over the points of `grid`, each a link that zooms the chart `id` in on it.
// `cells_at` describes a spell's worst point. False if there are none.
web::Value WorstSpells(std::vector<Spell> spells, const TimeGrid& grid, const std::vector<std::string>& headings,
                       const std::function<std::vector<std::string>(std::size_t)>& cells_at);

}  // namespace foresail
