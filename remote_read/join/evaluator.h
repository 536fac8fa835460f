#pragma once

#include <functional>
#include <map>
#include <string>

#include "remote_read/grid_result.h"
#include "remote_read/join/vector.h"
#include "remote_read/wire/read_reply.h"
#include "remote_read/wire/read_request.h"

namespace foresail {

// How many instants of a pod join to compute at once, whether here or on the server.
inline constexpr std::int64_t kJoinInstants = 1440;

// Computes a pod join on a grid as Prometheus would. Each selector is fetched once, however often it appears.
class JoinEvaluator {
 public:
  // Calls `begin` before the first series of each try.
  using Fetch = std::function<void(RawQuery, const std::function<void()>& begin, const RawSeriesSink&)>;

  // `terms`, if there is one, counts what `join` adds up. Both come from ParsePodJoin, and must outlive it.
  JoinEvaluator(const Expr& join, const Expr* terms, Dialect dialect, Duration lookback, const TimeGrid& grid);

  // Throws ReadError.
  GridResult Run(const Fetch& fetch, std::size_t max_series) &&;

 private:
  struct Leaf {
    Sampling sampling;
    Sampler sampler;
    Vector result;
  };
  using Leaves = std::map<std::string, Leaf>;  // By their text.

  void CollectLeaves(const Expr& expr, Dialect dialect, Duration lookback);
  void FetchLeaves(Leaves& of_one_selector, const Fetch& fetch);
  Vector Evaluate(const Expr& expr) const;

  const Expr& join_;
  const Expr* terms_;
  TimeGrid grid_;
  std::map<std::string, Leaves> leaves_;  // By their selector.
  std::size_t values_ = 0;
};

}  // namespace foresail
