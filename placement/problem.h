#pragma once

#include <array>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace foresail::placement {

struct Resources {
  double cpu = 0;
  double memory = 0;
};

struct Machine {
  std::string name;
  Resources size;
  Resources used;  // By other work.
  bool up = true;  // If not, none of its instances may be, and it has no part in the balance.
};

// The default is free, as within a machine.
struct Link {
  double bandwidth = std::numeric_limits<double>::infinity();  // Bytes a second.
  double distance = 0;                                         // Kilometres.
};

struct Instance {
  std::string name;
  std::string service;
  std::size_t machine = 0;
  Resources size;
  Resources utilisation{1, 1};
  double capacity = 0;  // Work a second.
  bool up = true;
};

struct Stage {
  std::string service;
  double work = 0;
  double bytes = 0;                // Sent to it by each stage that it waits for.
  std::vector<std::size_t> after;  // Those stages, which all come earlier in the chain.
};

struct RequestClass {
  std::string name;
  double weight = 1;
  double load = 0;  // Requests a second.
  std::vector<Stage> chain;
};

enum class Objective {
  kNormalised,  // (T + RC) / 2 x (1 + LB), with each class's T and RC as shares of idle round-robin's.
  kPaper,       // (T + RC) / 2 x LB.
};

inline constexpr std::array kObjectives{Objective::kNormalised, Objective::kPaper};

constexpr std::string_view NameOf(Objective objective) {
  return std::array{"normalised", "paper"}[static_cast<std::size_t>(objective)];
}

// Which instances should serve each stage of each class? To be solved, every stage needs an instance that is up.
struct Problem {
  std::vector<Machine> machines;
  std::vector<std::vector<Link>> links;  // From each machine to each.
  std::vector<Instance> instances;
  std::vector<RequestClass> classes;
  Objective objective = Objective::kNormalised;
  double signal_speed = 200'000;  // Kilometres a second, as in fibre.
  bool has_load = false;          // Otherwise an instance is never busy, and takes its whole size once it is chosen.
  double max_utilisation = 0.9;
};

}  // namespace foresail::placement
