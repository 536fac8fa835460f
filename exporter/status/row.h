#pragma once

#include "exporter/status/trouble.h"
#include "web/page.h"

namespace foresail {

// A series, or a rule that has none or has troubles of its own.
struct Row {
  Row(const RuleSnapshot& of_rule, const SeriesStatus* of_series);

  // The series' labels, or if it has none, those of the workload that its rule names.
  Labels Identity() const;
  // Such as shop/web.
  std::string Name() const;
  std::string Selector() const { return series ? series->labels.ToString() : ""; }

  bool Has(std::string_view mark) const;
  web::List Badges() const;

  const RuleSnapshot* rule;
  const SeriesStatus* series;
  std::vector<Trouble> troubles;
  std::vector<std::string_view> marks;  // Each kind of its troubles, or else its state; and any burst.
};

// Every row with a trouble has this mark, though it is not among its `marks`.
inline constexpr std::string_view kTroubleMark = "trouble";
inline constexpr std::string_view kBurstMark = "burst";

// The class that colours a mark.
std::string ToneOf(std::string_view mark);

}  // namespace foresail
