#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <unordered_set>
#include <vector>

#include "promql/local_expr.h"
#include "remote_read/api_client.h"
#include "remote_read/dialect.h"
#include "remote_read/external_labels.h"
#include "remote_read/grid_result.h"
#include "remote_read/wire/read_reply.h"

namespace foresail {

// The server answered as one does that has no remote read.
class NoRemoteRead : public ReadError {
 public:
  using ReadError::ReadError;
};

// Remote read cannot tell which labels of these series are their own.
class AmbiguousLabels : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Computes an expression from raw samples, as they arrive by remote read. Thread-safe.
class RemoteReader {
 public:
  explicit RemoteReader(ApiClient& api) : api_(api) {}

  // Throws ReadError or AmbiguousLabels.
  std::vector<GridSeries> Read(const LocalExpr& expr, Dialect dialect, const Query& query, const std::stop_token& stop);

 private:
  GridResult ReadSlice(const LocalExpr& expr, Dialect dialect, const TimeGrid& grid, std::size_t max_series,
                       const std::stop_token& stop);
  // Whether the series in `census` are free of external labels. Those found are remembered.
  bool Vet(const LabelCensus& census, const RawQuery& query, const std::stop_token& stop);
  // Calls `begin` before the first series of each try.
  void Fetch(std::span<const RawQuery> queries, const std::stop_token& stop, const std::function<void()>& begin,
             const RawSeriesSink& sink);
  Labels KnownExternalLabels();

  ApiClient& api_;
  std::atomic<prompb::ResponseType> preferred_ = prompb::ResponseType::kStreamedXorChunks;
  std::once_flag histograms_logged_;
  std::mutex mutex_;
  Labels external_;
  std::unordered_set<std::size_t> vetted_;  // Digests of replies.
};

}  // namespace foresail
