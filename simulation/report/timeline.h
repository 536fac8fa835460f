#pragma once

#include "simulation/replay/replay.h"
#include "simulation/spells.h"

namespace foresail {

// Runs over one course, thinned for drawing.
struct Timeline {
  struct Line {
    std::string name;
    std::vector<float> ready;
    std::vector<std::size_t> late;  // The worst point of each spell.
  };

  Timestamp start;
  Duration step{};
  std::vector<float> needed;  // The load, in replicas that are always busy.
  std::vector<Line> lines;

  std::string ToJson() const;
};

// In ticks. A spell's excess is the load that came in it.
std::vector<Spell> LateSpells(const Course& course, const Run& run);

// Merged ticks give their mean, so that the lines cost what the tables say. A run may be null.
Timeline TimelineOf(const Course& course, const std::vector<const Run*>& runs, std::size_t most_points);

}  // namespace foresail
