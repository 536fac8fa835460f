#pragma once

#include <functional>
#include <mutex>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <unordered_set>
#include <vector>

#include "promql/local_expr.h"
#include "remote_read/api_client.h"
#include "remote_read/arrivals.h"
#include "remote_read/dialect.h"
#include "remote_read/external_labels.h"
#include "remote_read/grid_result.h"
#include "remote_read/skipped_histograms.h"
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

  // All throw ReadError, AmbiguousLabels or UnknownChunkEncoding.
  std::vector<GridSeries> Read(const LocalExpr& expr, Dialect dialect, const Query& query, const std::stop_token& stop);
  std::vector<GridSeries> ReadJoin(const Expr& join, Dialect dialect, const Query& query, const std::stop_token& stop);
  std::vector<Arrivals> ReadArrivals(const ArrivalsQuery& query, const std::stop_token& stop);
  // `arrivals` must be of the series that `expr` reads, grouped alike, at the end of a short grid.
  ValuesAndArrivals ReadTogether(const LocalExpr& expr, Dialect dialect, const Query& query,
                                 const ArrivalsQuery& arrivals, const std::stop_token& stop);

 private:
  // A `tally` is given the same series.
  GridResult ReadSlice(const LocalExpr& expr, Dialect dialect, const Query& query, const TimeGrid& grid,
                       const std::stop_token& stop, ArrivalsTally* tally = nullptr);
  // Gives each series with its stored labels, and its samples in order. Calls `begin` before the first of each try.
  // Of the labels that are not `read`, external ones may stay.
  void ReadStored(RawQuery wanted, const Grouping& read, const std::stop_token& stop,
                  const std::function<void()>& begin, const RawSeriesSink& sink);
  // Whether the series in `census` are free of external labels. Those found are remembered.
  bool Vet(const LabelCensus& census, const RawQuery& query, const std::stop_token& stop);
  void Fetch(std::span<const RawQuery> queries, const std::stop_token& stop, const std::function<void()>& begin,
             const RawSeriesSink& sink);
  Labels KnownExternalLabels();

  ApiClient& api_;
  SkippedHistograms histograms_{api_.address()};
  std::mutex mutex_;
  Labels external_;
  std::unordered_set<std::size_t> vetted_;  // Digests of replies.
};

}  // namespace foresail
