#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "promql/syntax.h"
#include "remote_read/sampler.h"

// PromQL's instant vectors and their operators, over a whole grid at once.
namespace foresail {

// One series' values from its first instant to its last. A pod lives for a small part of most grids.
struct Track {
  std::int64_t first = 0;
  std::vector<std::optional<double>> values;

  static Track Of(std::span<const Point> points);

  std::int64_t end() const { return first + std::ssize(values); }
  std::optional<double> At(std::int64_t i) const { return i >= first && i < end() ? values[i - first] : std::nullopt; }
};

// All of these throw ReadError where Prometheus would refuse the query.
class Vector {
 public:
  // Two series may have the same labels, but not at the same instant.
  void Add(Labels labels, Track track);

  const std::map<Labels, Track>& series() const { return series_; }

  Vector Aggregate(std::string_view name, const Grouping& grouping) const;
  Vector ReplaceLabel(const Expr& call) const;

  // The operator of `binary`, with this vector on its left. A constant may stand on either side.
  Vector Operate(const Expr& binary, const Vector& right) const;
  Vector Operate(const Expr& binary, double constant, bool constant_is_left) const;

 private:
  Vector Filter(const Grouping& on, const Vector& other, bool keep_matches) const;
  Vector Calculate(const Expr& binary, const Vector& right) const;

  std::map<Labels, Track> series_;
};

// As a function or arithmetic leaves them.
Labels WithoutName(Labels labels);

}  // namespace foresail
