#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "remote_read/source.h"

namespace foresail::audit {

// A server that is shared with people who are on call. After a slow read, all reads wait for as long as it took.
class GentleSource final : public SeriesSource {
 public:
  // Every read ends once `stop` is requested.
  GentleSource(std::shared_ptr<SeriesSource> server, std::stop_token stop, Duration slow = std::chrono::seconds(5))
      : server_(std::move(server)), stop_(std::move(stop)), slow_(slow) {}

  // From now on, each selector of each query also has this matcher. No read may be under way.
  void KeepTo(Matcher cluster) { cluster_ = std::move(cluster); }
  const std::optional<Matcher>& cluster() const { return cluster_; }

  std::vector<GridSeries> Read(const Query& query, const std::stop_token& stop) override;
  std::vector<Arrivals> ReadArrivals(const ArrivalsQuery& query, const std::stop_token& stop) override;

 private:
  auto Paced(const auto& read);

  std::shared_ptr<SeriesSource> server_;
  std::stop_token stop_;
  Duration slow_;
  std::optional<Matcher> cluster_;
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::chrono::steady_clock::time_point rests_until_;
};

}  // namespace foresail::audit
