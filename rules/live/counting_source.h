#pragma once

#include <memory>
#include <mutex>

#include "remote_read/source.h"
#include "rules/live/snapshot.h"

namespace foresail {

// Counts one rule's reads of a shared source.
class CountingSource final : public SeriesSource {
 public:
  explicit CountingSource(std::shared_ptr<SeriesSource> source) : source_(std::move(source)) {}

  std::vector<GridSeries> Read(const Query& query, const std::stop_token& stop) override {
    return *Counted([&](SeriesSource& source) { return std::optional(source.Read(query, stop)); });
  }

  std::vector<Arrivals> ReadArrivals(const ArrivalsQuery& query, const std::stop_token& stop) override {
    return *Counted([&](SeriesSource& source) { return std::optional(source.ReadArrivals(query, stop)); });
  }

  std::optional<ValuesAndArrivals> ReadTogether(const Query& values, const ArrivalsQuery& arrivals,
                                                const std::stop_token& stop) override {
    return Counted([&](SeriesSource& source) { return source.ReadTogether(values, arrivals, stop); });
  }

  Duration ClockBehind() const override {
    const std::scoped_lock lock(mutex_);
    return source_->ClockBehind();
  }

  void Replace(std::shared_ptr<SeriesSource> source) {
    const std::scoped_lock lock(mutex_);
    source_.swap(source);
  }

  ReadCounters counters() const {
    const std::scoped_lock lock(mutex_);
    return counters_;
  }

 private:
  // A read that gives nothing is counted when it is made again in parts.
  template <typename Action>
  std::invoke_result_t<Action, SeriesSource&> Counted(const Action& read) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<SeriesSource> source = source_;
    lock.unlock();
    const Stopwatch stopwatch;
    try {
      auto result = read(*source);
      lock.lock();
      counters_.reads += result ? 1 : 0;
      counters_.seconds += stopwatch.Seconds();
      return result;
    } catch (const ReadError& error) {
      lock.lock();
      ++counters_.reads;
      counters_.seconds += stopwatch.Seconds();
      ++counters_.failures.at(static_cast<std::size_t>(error.kind()));
      throw;
    }
  }

  mutable std::mutex mutex_;
  std::shared_ptr<SeriesSource> source_;
  ReadCounters counters_;
};

}  // namespace foresail
