// The program behind `scripts/bench scenarios`. docs/research/scenarios.md has the method and the results.

#include <fmt/format.h>

#include <iostream>
#include <utility>

#include "bench/scenarios/hybrid_paper.h"
#include "bench/scenarios/twin_paper.h"
#include "bench/scenarios/walk_through.h"

namespace {

constexpr std::string_view kUsage = R"(Usage: scripts/bench scenarios

Simulates the scaling experiments of the hybrid and twin papers, and the php-apache walk-through, on generated loads.
The last line compares each paper's policy, with no history, with the HPA that the paper compares it with.
It takes no options.
)";

}  // namespace

int main(int argc, char** argv) try {
  using namespace foresail::scenarios;
  if (argc > 1) {
    const std::string_view option = argv[1];
    const bool asked = option == "-h" || option == "--help";
    (asked ? std::cout : std::cerr) << kUsage;
    return asked ? 0 : 2;
  }

  Figures figures;
  ReportSquareWave(figures);
  ReportConnections(figures);
  ReportTwinCases(figures);
  ReportWalkThrough(figures);
  char separator = '\n';
  for (const auto& [key, value] : figures) fmt::print("{}{}={:.3g}", std::exchange(separator, ' '), key, value);
  fmt::print("\n");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
