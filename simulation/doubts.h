#pragma once

#include <string>
#include <vector>

#include "io/trace/trace.h"

namespace foresail {

// The median time between samples, without the jitter of the clock that took them. Zero if there are too few.
Duration UsualSpacing(const Trace& trace);

// The step that gives each step a sample, as far as the limits on steps allow. It is `finest` or longer.
Duration StepThatSuits(const Trace& trace, Duration finest);

// Sentences on whatever in a trace would make results at this step mislead.
std::vector<std::string> DoubtsAbout(const Trace& trace, Duration step);

}  // namespace foresail
