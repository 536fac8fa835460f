#include "remote_read/prometheus_source.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <map>
#include <mutex>
#include <optional>

#include "promql/inspect.h"
#include "promql/pod_join.h"
#include "promql/write.h"
#include "remote_read/api_client.h"
#include "remote_read/arrivals.h"
#include "remote_read/query_range.h"
#include "remote_read/remote_reader.h"
#include "series/error.h"

namespace foresail {
namespace {

using Clock = std::chrono::steady_clock;

// What looks like a server without remote read may be a proxy in front of one that is restarting.
constexpr Duration kRetryRemoteReadAfter = std::chrono::minutes(10);
// Arithmetic on so few costs the server less than sending us whole chunks, and us less than decoding them.
constexpr std::int64_t kFewInstants = 16;
constexpr std::size_t kMaxBuildInfoBytes = 1 << 20;

// A label of the result is one of the stored series, as we compute nothing that makes labels.
LocalExpr Without(const Unwanted& unwanted, LocalExpr expr) {
  constexpr std::size_t kLongestRegex = 128 << 10;
  std::string regex;
  for (const std::string& value : unwanted.values) {
    if (regex.size() + 2 * value.size() > kLongestRegex) break;
    regex += (regex.empty() ? "" : "|") + EscapeRegex(value);
  }
  if (!regex.empty()) expr.matchers.emplace_back(Matcher::Type::kNotRegex, unwanted.label, regex);
  return expr;
}

// Chooses between the two ways of reading.
class PrometheusSource final : public SeriesSource {
 public:
  explicit PrometheusSource(ClientConfig config) : api_(std::move(config)) {}

  std::vector<GridSeries> Read(const Query& query, const std::stop_token& stop) override {
    if (query.grid.count <= 0) return {};
    std::optional<LocalExpr> expr = Parse(query.expr);
    if (expr && !expr->arithmetic.empty() && query.grid.count <= kFewInstants) expr.reset();
    return NamingServer([&] {
      const auto by_query = [&] { return query_range_.Read(query, stop); };
      // One instant of a join costs the server less than sending us its series would.
      const std::optional<Expr> join = expr || query.grid.count == 1 ? std::nullopt : ParsePodJoin(query.expr);
      if (!expr && !join) return by_query();
      return EitherWay(query.expr, stop, by_query, [&](Dialect dialect) {
        return join ? remote_.ReadJoin(*join, dialect, query, stop)
                    : remote_.Read(Without(query.unwanted, *expr), dialect, query, stop);
      });
    });
  }

  std::vector<Arrivals> ReadArrivals(const ArrivalsQuery& query, const std::stop_token& stop) override {
    return NamingServer([&] {
      const auto by_query = [&] {
        // VictoriaMetrics's rate also takes the sample before its range, so no range is too short for it.
        const bool with_slowest = query.feed.range > Duration::zero() && !query_range_.IsVictoriaMetrics(stop);
        return ArrivalsIn(query_range_.Read(AskForArrivals(query, api_.config().lookback_delta, with_slowest), stop));
      };
      return EitherWay(WriteSelector(query.feed.matchers), stop, by_query,
                       [&](Dialect /*dialect*/) { return remote_.ReadArrivals(query, stop); });
    });
  }

  std::optional<ValuesAndArrivals> ReadTogether(const Query& query, const ArrivalsQuery& arrivals,
                                                const std::stop_token& stop) override {
    const std::optional<LocalExpr> expr = Parse(query.expr);
    const std::string selector = WriteSelector(arrivals.feed.matchers);
    const std::optional<Dialect> dialect = KnownDialect();
    if (!expr || WriteSelector(expr->matchers) != selector || query.grid.Last() != arrivals.now || !dialect ||
        GoesByQuery(query.expr) || GoesByQuery(selector)) {
      return std::nullopt;
    }
    return NamingServer([&]() -> std::optional<ValuesAndArrivals> {
      // After these errors, the separate reads fall back on query_range, or say which of the two is at fault.
      try {
        return remote_.ReadTogether(*expr, *dialect, query, arrivals, stop);
      } catch (const AmbiguousLabels&) {
      } catch (const UnknownChunkEncoding&) {
      } catch (const NoRemoteRead&) {
      } catch (const ReadError& error) {
        if (!error.query_at_fault()) throw;
      }
      return std::nullopt;
    });
  }

  Duration ClockBehind() const override { return api_.clock_behind(); }

 private:
  static constexpr const char* kEveryExpr = "";

  ReadMode mode() const { return api_.config().read; }

  std::optional<LocalExpr> Parse(std::string_view expr) const try {
    CheckExpr(expr);
    return ParseLocalFormula(Tokenize(expr));
  } catch (const InputError& error) {
    throw ReadError(ReadError::Kind::kRejected, fmt::format("{}: {}", api_.address(), error.what()));
  }

  template <typename Action>
  std::invoke_result_t<Action> NamingServer(const Action& read) const try {
    return read();
  } catch (const ReadError& error) {
    throw ReadError(error.kind(), fmt::format("{}: {}", api_.address(), error.what()), error.query_at_fault());
  } catch (const InputError& error) {  // A file of credentials was good at the start, and is no longer.
    throw ReadError(ReadError::Kind::kUnauthorized, fmt::format("{}: {}", api_.address(), error.what()));
  }

  // Reads `expr` remotely if it can. Only once query_range has worked in its place is more sent that way for a while.
  template <typename ByQuery>
  std::invoke_result_t<ByQuery> EitherWay(const std::string& expr, const std::stop_token& stop, const ByQuery& by_query,
                                          const auto& remotely) {
    if (GoesByQuery(expr)) return by_query();
    const auto divert = [&](const std::string& scope, std::string_view reason) {
      auto result = by_query();
      Divert(scope, reason);
      return result;
    };
    const std::optional<Dialect> dialect = LearnDialect(stop);
    if (!dialect && mode() == ReadMode::kAuto) {
      return divert(kEveryExpr, "it is not known to have Prometheus's remote read and arithmetic");
    }
    try {
      auto result = remotely(dialect.value_or(Dialect{}));
      const std::lock_guard lock(mutex_);
      if (!dialect_) dialect_ = Dialect{};  // The server is up, so asking it again would tell us no more.
      return result;
    } catch (const AmbiguousLabels& error) {
      return divert(expr, fmt::format("for {}, {}", expr, error.what()));
    } catch (const UnknownChunkEncoding&) {
      // It could send us SAMPLES, but would hold each such reply in its memory whole.
      return divert(kEveryExpr, "its chunks have an encoding that we do not decode, such as XOR2");
    } catch (const NoRemoteRead& error) {
      const std::string reason = fmt::format("it has no remote read ({})", error.what());
      if (mode() == ReadMode::kAuto) return divert(kEveryExpr, reason);
      throw ReadError(error.kind(), reason + "; set read: query_range");
    }
  }

  bool GoesByQuery(const std::string& expr) {
    return mode() == ReadMode::kQueryRange || IsDiverted(kEveryExpr) || IsDiverted(expr);
  }

  std::optional<Dialect> KnownDialect() {
    const std::lock_guard lock(mutex_);
    return dialect_;
  }

  std::optional<Dialect> LearnDialect(const std::stop_token& stop) {
    std::optional<Dialect> dialect = KnownDialect();
    if (dialect) return dialect;
    try {
      api_.Send({.path = "/api/v1/status/buildinfo"}, stop,
                [&](const Reply& reply) { dialect = DialectOf(ReadAll(reply.body, kMaxBuildInfoBytes)); });
    } catch (const StatusError& error) {
      if (!error.IsNoSuchRoute()) throw;
    }
    const std::lock_guard lock(mutex_);
    if (dialect) dialect_ = dialect;
    return dialect;
  }

  void Divert(const std::string& scope, std::string_view reason) {
    const std::lock_guard lock(mutex_);
    const bool is_news = diverted_until_.insert_or_assign(scope, Clock::now() + kRetryRemoteReadAfter).second;
    if (is_news) spdlog::info("{}: {}; reading by query_range", api_.address(), reason);
  }

  bool IsDiverted(const std::string& scope) {
    const std::lock_guard lock(mutex_);
    const auto entry = diverted_until_.find(scope);
    return entry != diverted_until_.end() && Clock::now() < entry->second;
  }

  ApiClient api_;
  RemoteReader remote_{api_};
  QueryRangeReader query_range_{api_};
  std::mutex mutex_;
  std::optional<Dialect> dialect_;
  std::map<std::string, Clock::time_point> diverted_until_;
};

}  // namespace

std::unique_ptr<SeriesSource> ConnectToPrometheus(ClientConfig config) {
  return std::make_unique<PrometheusSource>(std::move(config));
}

void CheckUrl(std::string_view url) { ParseUrl(url); }

}  // namespace foresail
