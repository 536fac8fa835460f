#pragma once

#include "engine/engine.h"
#include "remote_read/source.h"
#include "rules/config/config.h"

namespace foresail {

// For a command that runs once: reads the history from which `serve` would learn the rule's capacity or service time,
// and completes the live samples. Returns the engine that has learnt. Throws ReadError.
Engine LearnOnce(const RuleConfig& rule, SeriesSource& source, Timestamp now, std::span<LiveSample> samples);

}  // namespace foresail
