#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <cstdio>

#include "cli/commands.h"
#include "remote_read/source.h"
#include "series/error.h"

namespace foresail {
namespace {

int ExitCodeOf(const std::exception& error) {
  const auto* read = dynamic_cast<const ReadError*>(&error);
  return dynamic_cast<const InputError*>(&error) || (read && read->query_at_fault()) ? kExitBadInput : kExitFailure;
}

int Run(int argc, const char* const* argv) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("foresail"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
  const Command root{.name = "foresail",
                     .summary = "Foresail: predictive autoscaling for Kubernetes, beside Prometheus.",
                     .example =
                         "foresail audit --prometheus.url http://localhost:9090\n"
                         "  foresail check --config.file foresail.yml --live\n"
                         "  foresail serve --config.file foresail.yml",
                     .subcommands = {AuditCommand(), ServeCommand(), CheckCommand(), BacktestCommand(), ReplayCommand(),
                                     TrainCommand(), WhatifCommand(), PlaceCommand(), GenerateCommand()}};
  const int code = RunCommandLine(root, argc, argv);
  if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the result");
  return code;
}

}  // namespace
}  // namespace foresail

int main(int argc, char** argv) {
  try {
    return foresail::Run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "foresail: %s\n", error.what());
    return foresail::ExitCodeOf(error);
  }
}
