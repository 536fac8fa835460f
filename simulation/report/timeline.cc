#include "simulation/report/timeline.h"

#include <cmath>
#include <numeric>

#include "io/json.h"
#include "simulation/report/thin.h"

namespace foresail {

std::string Timeline::ToJson() const {
  JsonWriter json;
  json.Object([&] {
    json.Field("start", start);
    json.Field("step", Seconds(step));
    json.Key("needed").Array(needed);
    json.Key("lines").Objects(lines, [&](const Line& line) {
      json.Field("name", line.name);
      json.Key("ready").Array(line.ready);
      json.Key("late").Array(line.late);
    });
  });
  return json.Text();
}

std::vector<Spell> LateSpells(const Course& course, const Run& run) {
  return FindSpells(run.is_late.size(), [&](std::size_t tick) { return run.is_late[tick] ? course.load[tick] : 0; });
}

Timeline TimelineOf(const Course& course, const std::vector<const Run*>& runs, std::size_t most_points) {
  const std::size_t merged = ValuesInPoint(course.load.size(), most_points);
  Timeline timeline{course.start, static_cast<std::int64_t>(merged) * kTick};
  const auto means = [&](const auto& values, double unit) {
    return Thin(values, merged, [&](auto some) {
      const double mean = std::reduce(some.begin(), some.end(), 0.0) / static_cast<double>(some.size());
      return static_cast<float>(std::round(100 * mean / unit) / 100);
    });
  };
  timeline.needed = means(course.load, course.model.capacity);
  for (const Run* run : runs) {
    if (!run) continue;
    Timeline::Line line{run->name, means(run->ready, 1)};
    for (const Spell& spell : LateSpells(course, *run)) {
      if (line.late.empty() || line.late.back() != spell.worst / merged) line.late.push_back(spell.worst / merged);
    }
    timeline.lines.push_back(std::move(line));
  }
  return timeline;
}

}  // namespace foresail
