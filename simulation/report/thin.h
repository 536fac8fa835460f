#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace foresail {

// How many values to merge, so that `count` of them give at most `most_points`.
constexpr std::size_t ValuesInPoint(std::size_t count, std::size_t most_points) { return count / most_points + 1; }

// What `merge` makes of each `size` values.
template <typename T>
auto Thin(const std::vector<T>& values, std::size_t size, const auto& merge) {
  std::vector<decltype(merge(std::span(values)))> points;
  for (std::size_t first = 0; first < values.size(); first += size) {
    points.push_back(merge(std::span(values).subspan(first, std::min(size, values.size() - first))));
  }
  return points;
}

}  // namespace foresail
