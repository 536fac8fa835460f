// The program behind `scripts/bench paper`. docs/research/paper.md has the method and the results.

#include <CLI/CLI.hpp>

#include <iostream>

#include "bench/paper/experiments.h"
#include "bench/paper/report.h"
#include "series/error.h"

int main(int argc, char** argv) try {
  CLI::App app(
      "Trains the iTransformer and the WTT-iTransformer on one thread, and scores them as their papers do.\n"
      "By default, on ETTh1 and ETTh2, 96 steps ahead from 96. The figures etth1_mse and etth2_mse are the\n"
      "iTransformer's.",
      "scripts/bench paper");
  std::string traces = (std::filesystem::path(FORESAIL_SOURCE_DIR) / "../shared/traces").lexically_normal();
  bool full = false;
  app.add_option("--traces", traces,
                 "The folder with ett/ETTh1.csv, ett/ETTh2.csv and, for --full, minute/alibaba_cluster.csv; by "
                 "default ../shared/traces, from the top of the repository");
  app.add_flag("--full", full, "Add two horizons, three lookbacks, and the ablation on the Alibaba trace");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  foresail::paper::RunAndReport(foresail::paper::PlanExperiments(traces, full), std::cout);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return dynamic_cast<const foresail::InputError*>(&error) ? 2 : 1;
}
