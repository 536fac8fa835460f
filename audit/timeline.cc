#include "audit/timeline.h"

#include <cmath>
#include <utility>

namespace foresail::audit {
namespace {

constexpr std::size_t kMostPoints = 720;

}  // namespace

Timeline TimelineOf(const Course& course, std::initializer_list<const Run*> runs) {
  const std::size_t merged = course.load.size() / kMostPoints + 1;
  Timeline timeline{course.start, static_cast<std::int64_t>(merged) * kTick};
  const auto thin = [&](const auto& values, auto& points, const auto& pick) {
    for (auto first = values.begin(); first != values.end();) {
      const auto last = first + std::min<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(merged), values.end() - first);
      points.push_back(pick(std::exchange(first, last), last));
    }
  };
  thin(course.load, timeline.needed, [&](auto first, auto last) {
    return static_cast<float>(std::round(100 * *std::max_element(first, last) / course.model.capacity) / 100);
  });
  for (const Run* run : runs) {
    if (!run) continue;
    Timeline::Line& line = timeline.lines.emplace_back(Timeline::Line{run->name});
    thin(run->ready, line.ready, [](auto first, auto last) { return *std::min_element(first, last); });
    thin(run->is_late, line.is_short, [](auto first, auto last) { return std::find(first, last, true) != last; });
  }
  return timeline;
}

}  // namespace foresail::audit
