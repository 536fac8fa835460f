#pragma once

#include <string>

#include "engine/series_state.h"
#include "series/labels.h"

namespace foresail {

// For each part of a series' state, a hash of the settings that it rests on, and of its layout in bytes.
struct Basis {
  std::uint64_t history = 0;  // If this differs, nothing can be kept.
  std::uint64_t forecast = 0;
  std::uint64_t policy = 0;

  void Persist(auto& archive) { archive(history, forecast, policy); }
};

// The two texts stand for what an engine is not told: where its steps come from, and what a replica carries.
Basis BasisOf(const EngineSettings& settings, std::string_view source, std::string_view sizing);

// Makes a state with basis `was` go on under `settings`, whose basis is `is`. The parts that differ are dropped, and
// the engine makes them again from the history.
void Refit(SeriesState& state, const EngineSettings& settings, const Basis& was, const Basis& is);

std::string EncodeSeries(const Labels& labels, const SeriesState& state);

// Reads only the parts that Refit would keep. The bytes must be whole.
std::pair<Labels, SeriesState> DecodeSeries(std::string bytes, const Basis& was, const Basis& is);

}  // namespace foresail
