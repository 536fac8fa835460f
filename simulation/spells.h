#pragma once

#include <functional>
#include <vector>

namespace foresail {

// Consecutive points at which something went wrong.
struct Spell {
  std::size_t first = 0;
  std::size_t end = 0;
  std::size_t worst = 0;
  double excess = 0;  // Summed over its points.
};

// The spells, among `count` points, in which `excess_at` is above 0.
inline std::vector<Spell> FindSpells(std::size_t count, const std::function<double(std::size_t)>& excess_at) {
  std::vector<Spell> spells;
  for (std::size_t i = 0; i < count; ++i) {
    const double excess = excess_at(i);
    if (!(excess > 0)) continue;
    if (spells.empty() || spells.back().end != i) spells.push_back({.first = i, .worst = i});
    Spell& spell = spells.back();
    if (excess > excess_at(spell.worst)) spell.worst = i;
    spell.end = i + 1;
    spell.excess += excess;
  }
  return spells;
}

}  // namespace foresail
