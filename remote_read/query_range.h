#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "remote_read/api_client.h"
#include "remote_read/grid_result.h"
#include "remote_read/skipped_histograms.h"
#include "remote_read/source.h"

namespace foresail {

// Has the server compute an expression. Thread-safe.
class QueryRangeReader {
 public:
  explicit QueryRangeReader(ApiClient& api) : api_(api) {}

  std::vector<GridSeries> Read(const Query& query, const std::stop_token& stop);

  // The server is asked once. Throws ReadError.
  bool IsVictoriaMetrics(const std::stop_token& stop);

 private:
  enum class Server { kUnknown, kVictoriaMetrics, kOther };

  std::vector<GridSeries> ReadValues(const Query& query, const std::stop_token& stop);
  void AddTerms(const Query& query, std::vector<GridSeries>& sums, const std::stop_token& stop);
  // Asks for instants that are earlier by `shift`, of an expression that looks as far ahead.
  GridResult Ask(const Query& query, const TimeGrid& grid, Duration shift, const std::stop_token& stop);
  void Send(const Form& form, const std::stop_token& stop, const ReplyHandler& handle);

  ApiClient& api_;
  std::atomic<Server> server_ = Server::kUnknown;
  std::atomic<bool> refuses_extras_ = false;
  std::once_flag advice_logged_;
  std::once_flag uncounted_logged_;
  SkippedHistograms histograms_{api_.address()};
};

}  // namespace foresail
