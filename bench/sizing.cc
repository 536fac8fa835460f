#include "scaling/queueing/sizing.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "scaling/queueing/net/drain.h"
#include "scaling/queueing/twin.h"

namespace foresail {
namespace {

constexpr Service kService{.time = 0.2};

void Size(benchmark::State& state, double load, const Slo& slo) {
  int replicas = 0;
  while (state.KeepRunning()) benchmark::DoNotOptimize(replicas = FewestReplicas(load, slo));
  state.counters["replicas"] = replicas;
}

// 50 requests a second have met 8 pods, and 500 wait. 6 more pods take 2 minutes to start. All but the times grow by
// `scale`.
Rescaling Surge(int scale, bool exponential = false) {
  return {.load = 50.0 * scale,
          .slo = {kService, 2},
          .ready = 8 * scale,
          .backlog = 500.0 * scale,
          .replicas = 14 * scale,
          .delay = 120,
          .exponential = exponential};
}

void Transient(benchmark::State& state, const Rescaling& rescaling) {
  while (state.KeepRunning()) {
    Budget budget(1e12);
    const Drain drain = SolveDrain(rescaling, budget).value();
    state.counters["drain_seconds"] = drain.seconds;
    state.counters["peak_backlog"] = drain.peak_backlog;
  }
}

// The live twin at its slowest: it uses up its budget, and has no answer.
void LiveBound(benchmark::State& state) {
  while (state.KeepRunning()) {
    Budget budget(kLiveDrainBudget);
    if (TimeToDrain(50, {kService, 2}, {.queue_length = 5000}, 8, 11, 120, budget)) state.SkipWithError("it answered");
  }
}

// Keeps each benchmark's processor time for the last line.
class Figures : public benchmark::ConsoleReporter {
 public:
  Figures() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      const char* unit = benchmark::GetTimeUnitString(run.time_unit);
      if (run.iterations == 0) continue;
      figures_.push_back(fmt::format("{}_{}={:.2f}", run.benchmark_name(), unit, run.GetAdjustedCPUTime()));
    }
  }

  void Finalize() override { GetOutputStream() << fmt::format("{}\n", fmt::join(figures_, " ")); }

 private:
  std::vector<std::string> figures_;
};

void PrintHelp() {
  fmt::print(
      "Measures the processor time of one sizing by SLO (aim: under 20 us at 100 pods), of a transient what-if (aim:\n"
      "under 10 ms), of larger ones, and of the live twin at its bound. It takes Google Benchmark's flags.\n");
}

}  // namespace
}  // namespace foresail

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered.
int main(int argc, char** argv) {
  using namespace foresail;
  using benchmark::kMicrosecond, benchmark::kMillisecond, benchmark::RegisterBenchmark;
  benchmark::Initialize(&argc, argv, PrintHelp);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  RegisterBenchmark("sizing_100", Size, 480, Slo{kService, 0.23})->Unit(kMicrosecond);
  RegisterBenchmark("sizing_100_p99", Size, 475, Slo{kService, 1, 0.99})->Unit(kMicrosecond);
  RegisterBenchmark("sizing_100000", Size, 499'000, Slo{kService, 0.2005})->Unit(kMicrosecond);
  RegisterBenchmark("transient", Transient, Surge(1))->Unit(kMillisecond);
  RegisterBenchmark("transient_x4", Transient, Surge(4))->Unit(kMillisecond);
  RegisterBenchmark("transient_x20", Transient, Surge(20))->Unit(kMillisecond);
  RegisterBenchmark("transient_exponential", Transient, Surge(1, true))->Unit(kMillisecond);
  RegisterBenchmark("live_bound", LiveBound)->Unit(kMillisecond);
  Figures figures;
  benchmark::RunSpecifiedBenchmarks(&figures);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
