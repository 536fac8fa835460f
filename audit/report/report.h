#pragma once

#include "audit/finding.h"
#include "simulation/report/output.h"

namespace foresail::audit {

// What a requested core costs for a month.
struct Price {
  static constexpr double kUsual = 25;

  double per_core = kUsual;
  bool is_given = false;
};

// Replicas, and the cores that they request. Those with no request count for none.
struct Amount {
  double replicas = 0;
  double cores = 0;
};

struct Totals {
  explicit Totals(const Results& results);

  Amount running;
  Amount saved;       // By those whose verdict is `saves`.
  Amount for_safety;  // What those whose verdict is `protects` add. It may be negative.
  Amount to_confirm;
  Duration short_before{};  // Of those whose verdict is `protects`.
  Duration short_after{};
  std::array<int, kVerdicts.size()> verdicts{};
};

// For a terminal and for the page alike.
std::vector<std::string> Summary(const Results& results, const Price& price);
TextTable WorkloadTable(const Results& results, const Price& price);
std::vector<std::string> Sentences(const Finding& finding);  // The first is the reason for its verdict.

std::string RenderJson(const Results& results, const Price& price);
std::string RenderPage(const Results& results, const Price& price, std::string_view source);

}  // namespace foresail::audit
