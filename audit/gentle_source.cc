#include "audit/gentle_source.h"

#include "promql/compose.h"

namespace foresail::audit {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Clock::duration kLongestRest = std::chrono::minutes(1);

}  // namespace

auto GentleSource::Paced(const auto& read) {
  {
    std::unique_lock lock(mutex_);
    while (Clock::now() < rests_until_ && !stop_.stop_requested())
      stopped_.wait_until(lock, stop_, Clock::time_point(rests_until_), [] { return false; });
  }
  const auto note_end = [this, began = Clock::now()] {
    const Clock::duration took = Clock::now() - began;
    const std::scoped_lock lock(mutex_);
    if (took > slow_) rests_until_ = std::max(rests_until_, Clock::now() + std::min(took, kLongestRest));
  };
  try {
    auto result = read();
    note_end();
    return result;
  } catch (const ReadError&) {
    note_end();
    throw;
  }
}

std::vector<GridSeries> GentleSource::Read(const Query& query, const std::stop_token& /*stop*/) {
  Query kept = query;
  if (cluster_) kept.expr = WithMatcher(query.expr, *cluster_);
  return Paced([&] { return server_->Read(kept, stop_); });
}

std::vector<Arrivals> GentleSource::ReadArrivals(const ArrivalsQuery& query, const std::stop_token& /*stop*/) {
  ArrivalsQuery kept = query;
  if (cluster_) kept.feed.matchers.push_back(*cluster_);
  return Paced([&] { return server_->ReadArrivals(kept, stop_); });
}

}  // namespace foresail::audit
