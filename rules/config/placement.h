#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <variant>

#include "placement/problem.h"
#include "series/forecast.h"
#include "series/labels.h"

namespace foresail {

class YamlValue;
struct RuleConfig;

// The numbers of a problem that can be read live.
enum class Figure {
  kMachineCpu,
  kMachineMemory,
  kCpuUsed,
  kMemoryUsed,
  kCpu,
  kMemory,
  kCapacity,
  kCpuUtilisation,
  kMemoryUtilisation,
  kUp,
  kLoad,
};

enum class OwnerKind { kMachine, kInstance, kClass };

inline constexpr double kLeastSize = 1e-6;
inline constexpr double kGreatestFigure = 1e15;

// `owner` is the place of the machine, instance or class in the problem.
void SetFigure(Figure figure, std::size_t owner, double value, placement::Problem& problem);

// The greater of a rule's live load and the peak of its forecast.
struct ForecastLoad {
  std::string rule;
  Duration ahead{};
  Bound bound = Bound::kP90;
};

struct LiveFigure {
  Figure figure;
  OwnerKind owner_kind;
  std::size_t owner;
  double least;
  std::string name;  // Such as "cpu of instance web-1".
  std::variant<std::string, ForecastLoad> source;
  Labels match;  // Picks one of the source's series.
};

struct EntryPoint {
  std::string name;
  std::string address;
};

struct ClassRouting {
  std::vector<std::string> paths;  // Prefixes.
  Duration head_start{};           // In the queue.
};

// What only HAProxy needs.
struct Routing {
  std::vector<EntryPoint> entries;
  std::string services = "127.0.0.1:8090";  // Where services call one another.
  std::string queue = "127.0.0.1:8091";
  std::string metrics = "127.0.0.1:8405";
  std::string agent = "127.0.0.1:9478";
  std::string health_path;     // Without one, a health check only connects.
  int max_requests = 100;      // Being served, over all entries.
  int max_connections = 1000;  // To each entry.
  Duration timeout = std::chrono::seconds(30);
  std::vector<std::string> addresses;  // For each instance.
  std::vector<ClassRouting> classes;
};

// Its names are all plain: letters, digits, dots, dashes and underscores.
struct PlacementConfig {
  std::string group;
  Duration interval{};
  Duration keep_for{};
  double min_gain = 0.05;
  placement::Problem problem;  // Without the live figures.
  std::vector<LiveFigure> live_figures;
  std::optional<Routing> routing;
};

// A problem file with no live figures. Throws InputError, as does the next.
PlacementConfig LoadProblem(const std::filesystem::path& path);

// A group's `placement`: a problem, or the name of its file. Marks the rules that it reads.
PlacementConfig ParsePlacement(const YamlValue& value, const YamlValue& group_name, Duration interval,
                               std::span<RuleConfig> rules);

}  // namespace foresail
