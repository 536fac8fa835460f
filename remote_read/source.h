#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "promql/load.h"
#include "series/series.h"
#include "series/time.h"

namespace foresail {

// A read failed as a whole. The message names the server, the cause and the remedy, and holds no secret.
class ReadError : public std::runtime_error {
 public:
  enum class Kind {
    kUnreachable,   // No connection, a failed TLS handshake or a timeout.
    kUnauthorized,  // 401 or 403, or our credentials could not be had.
    kRejected,      // Any other error status.
    kBrokenReply,   // Cut short, corrupt, or marked as partial.
    kTooLarge,      // Past one of our limits.
  };

  ReadError(Kind kind, const std::string& message, bool query_at_fault = false)
      : std::runtime_error(message), kind_(kind), query_at_fault_(query_at_fault || kind == Kind::kTooLarge) {}
  Kind kind() const { return kind_; }

  // The server is well, but this query over this time has no answer. Asking again will not help.
  bool query_at_fault() const { return query_at_fault_; }

 private:
  Kind kind_;
  bool query_at_fault_;
};

// Result series that the caller will throw away: those with one of these values for a label.
struct Unwanted {
  std::string label;
  std::vector<std::string> values;  // None is empty.
};

struct Query {
  std::string expr;
  TimeGrid grid;
  std::size_t max_series = 0;  // More result series than this fail the read.
  Unwanted unwanted;           // A source may leave them out, where that saves it work.
  bool count_terms = false;    // Where the expression is a sum.
};

struct ArrivalsQuery {
  Feed feed;
  Timestamp now;
  std::size_t max_series = 0;
  bool with_spacing = false;  // Without this, a source may spare itself measuring it.
};

// The latest samples of one group of a feed's series. Those that have ended, or have been silent for the whole
// lookback, do not count.
struct Arrivals {
  Labels labels;
  Timestamp newest = Timestamp::min();  // Of each series' latest sample.
  Timestamp oldest = Timestamp::max();
  std::optional<Duration> spacing;  // The scrape interval: the shortest, if there are several.
  std::optional<Duration> slowest;  // The longest. Absent too where a rate needs only one sample in its range.
};

struct ValuesAndArrivals {
  std::vector<GridSeries> values;
  std::vector<Arrivals> arrivals;
};

// Where series come from. Thread-safe.
class SeriesSource {
 public:
  virtual ~SeriesSource() = default;

  // The value of `expr` at each instant of the grid, however long that is. Series come sorted by their labels, which
  // include __name__ where PromQL keeps it; none is all gaps. No match gives an empty vector. Throws ReadError, also
  // as soon as `stop` is requested.
  virtual std::vector<GridSeries> Read(const Query& query, const std::stop_token& stop) = 0;

  // Sorted by labels. Throws as Read does. A source that keeps no samples has none.
  virtual std::vector<Arrivals> ReadArrivals(const ArrivalsQuery& /*query*/, const std::stop_token& /*stop*/) {
    return {};
  }

  // Both, if one request gives them. Otherwise nothing, and they must be read apart. Throws as Read does.
  virtual std::optional<ValuesAndArrivals> ReadTogether(const Query& /*values*/, const ArrivalsQuery& /*arrivals*/,
                                                        const std::stop_token& /*stop*/) {
    return std::nullopt;
  }

  // How far our clock was behind the server's at its last reply, to within a few seconds.
  virtual Duration ClockBehind() const { return {}; }
};

}  // namespace foresail
