// The program behind `scripts/bench faults`. docs/measurements/reliability.md has the method.

#include <spdlog/spdlog.h>

#include <charconv>
#include <iostream>

#include "bench/faults/world.h"

namespace {

constexpr std::string_view kUsage = R"(Usage: scripts/bench faults [--schedules N | --seed N]

Runs the rule backend through seeded schedules of faults, with a fake clock, Prometheus and disk, and checks what it
exports after every step. It exits with 1 if a promise was broken.

  --schedules N  Run the seeds from 1 to N. The default is 10000.
  --seed N       Run this one, and print each step.
)";

int Run(std::uint64_t first, std::uint64_t last, bool trace) {
  using namespace foresail::faults;
  spdlog::set_level(spdlog::level::off);
  Outcome total;
  int violations = 0;
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    const Schedule schedule(seed);
    const Outcome outcome = Simulate(schedule, trace);
    total.checks += outcome.checks;
    total.falls += outcome.falls;
    if (trace || outcome.violation) std::cout << schedule.Describe();
    if (!outcome.violation) continue;
    ++violations;
    std::cout << "  VIOLATION " << *outcome.violation << "\n  To repeat it: scripts/bench faults --seed " << seed
              << '\n';
  }
  fmt::print("checks={} falls={} schedules={} violations={}\n", total.checks, total.falls, last - first + 1,
             violations);
  return violations == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view option = argc > 1 ? argv[1] : "--schedules";
  const std::string_view text = argc > 2 ? argv[2] : "10000";
  std::uint32_t number = 0;
  const bool is_number = std::from_chars(text.begin(), text.end(), number).ptr == text.end() && number > 0;
  if (is_number && argc <= 3 && option == "--schedules") return Run(1, number, false);
  if (is_number && argc == 3 && option == "--seed") return Run(number, number, true);
  const bool asked = option == "-h" || option == "--help";
  (asked ? std::cout : std::cerr) << kUsage;
  return asked ? 0 : 2;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
