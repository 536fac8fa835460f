#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace foresail::fuzz {

// One parser, fed any bytes.
struct Target {
  std::string name;
  // Returns whether the bytes were accepted. It throws if the parser refuses them in any but its documented way, or
  // accepts them and gives what it promises not to.
  bool (*accepts)(const std::string& bytes);
  std::vector<std::string> seeds;  // All are accepted.
};

std::vector<Target> WireTargets();
std::vector<Target> FileTargets();
std::vector<Target> StateTargets();

inline std::vector<Target> AllTargets() {
  std::vector<Target> all = WireTargets();
  for (const auto& more : {FileTargets(), StateTargets()}) all.insert(all.end(), more.begin(), more.end());
  return all;
}

inline void Ensure(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

template <typename Refusal>
bool PassesWithout(const auto& parse) {
  try {
    parse();
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

}  // namespace foresail::fuzz
