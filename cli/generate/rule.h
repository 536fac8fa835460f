#pragma once

#include "cli/command_line.h"

namespace foresail {

Command RuleCommand();

}  // namespace foresail
