#pragma once

#include "cli/command_line.h"

namespace foresail {

Command AuditCommand();
Command ServeCommand();
Command CheckCommand();
Command BacktestCommand();
Command ReplayCommand();
Command TrainCommand();
Command WhatifCommand();
Command PlaceCommand();
Command GenerateCommand();

// Flags that several commands have.
inline Flag ConfigFlag(std::string* path) { return {"--config.file", "FILE", path, "The rule file", true}; }
inline Flag FormatFlag(std::string* format) {
  return {"--format", "FORMAT", format, "How to print the result", false, {"table", "json"}};
}

}  // namespace foresail
