#include "remote_read/query_range.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "promql/pod_join.h"
#include "promql/terms.h"
#include "remote_read/join/evaluator.h"
#include "remote_read/wire/matrix_reply.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kMaxPoints = 11'000;

// VictoriaMetrics withholds its newest points, for 30 s or whatever -search.latencyOffset says, and puts copies of an
// older one in their place. We know better when the data is complete, so we ask for an earlier time and look ahead.
// That rounds the instants down to multiples of the step.
constexpr Duration kPastAnyLatencyOffset = 1h;

std::string FormatSeconds(Timestamp time) { return fmt::format("{:.3f}", UnixSeconds(time)); }

}  // namespace

std::vector<GridSeries> QueryRangeReader::Read(const Query& query, const std::stop_token& stop) {
  std::vector<GridSeries> result = ReadValues(query, stop);
  if (query.count_terms && !result.empty()) AddTerms(query, result, stop);
  return result;
}

void QueryRangeReader::AddTerms(const Query& query, std::vector<GridSeries>& sums, const std::stop_token& stop) try {
  const std::string expr =
      CountTerms(query.expr, IsVictoriaMetrics(stop) ? EndedRates::kStand : EndedRates::kFade).expr;
  if (expr.empty()) return;
  const std::vector<GridSeries> counts = ReadValues({expr, query.grid, 2 * query.max_series}, stop);
  for (GridSeries& sum : sums) {
    sum.terms.resize(sum.values.size());  // A sum can outlive the last of its terms.
    const auto count = std::partition_point(counts.begin(), counts.end(),
                                            [&](const GridSeries& series) { return series.labels < sum.labels; });
    if (count == counts.end() || count->labels != sum.labels) continue;
    std::transform(count->values.begin(), count->values.end(), sum.terms.begin(),
                   [](double terms) { return std::isnan(terms) ? 0.0F : static_cast<float>(terms); });
  }
} catch (const ReadError& error) {
  if (!error.query_at_fault()) throw;
  std::call_once(uncounted_logged_, [&] {
    spdlog::warn("{}: the input series of {} cannot be counted: {}", api_.address(), query.expr, error.what());
  });
}

std::vector<GridSeries> QueryRangeReader::ReadValues(const Query& query, const std::stop_token& stop) {
  return ReadInSlices(query, ParsePodJoin(query.expr) ? kJoinInstants : kMaxPoints, [&](TimeGrid grid) {
    if (grid.Last() < WallClock() - kPastAnyLatencyOffset || !IsVictoriaMetrics(stop))
      return Ask(query, grid, 0s, stop);
    if (grid.count > 1) return Ask(query, grid, kPastAnyLatencyOffset, stop);
    // It withholds nothing at a step this long, and takes the step for its lookback.
    grid.step = std::max<Duration>(api_.config().lookback_delta, 1min);
    return Ask(query, grid, 0s, stop);
  });
}

// No other server takes an offset on a whole expression.
bool QueryRangeReader::IsVictoriaMetrics(const std::stop_token& stop) {
  if (server_ != Server::kUnknown) return server_ == Server::kVictoriaMetrics;
  const TimeGrid instant{std::chrono::floor<std::chrono::minutes>(WallClock()), 1min, 1};
  bool looks_ahead = false;
  try {
    const std::vector<GridSeries> time = Ask({"time()", instant, 1}, instant, kPastAnyLatencyOffset, stop).Series();
    looks_ahead = !time.empty() && time.front().values.front() == UnixSeconds(instant.start);
  } catch (const ReadError& error) {
    if (!error.query_at_fault()) throw;
  }
  server_ = looks_ahead ? Server::kVictoriaMetrics : Server::kOther;
  return looks_ahead;
}

GridResult QueryRangeReader::Ask(const Query& query, const TimeGrid& grid, Duration shift,
                                 const std::stop_token& stop) {
  // The line break ends any comment.
  const Form form{
      {"query", shift == 0s ? query.expr : fmt::format("({}\n) offset -{}", query.expr, FormatDuration(shift))},
      {"start", FormatSeconds(grid.start - shift)},
      {"end", FormatSeconds(grid.Last() - shift)},
      {"step", fmt::format("{}ms", grid.step.count())}};
  GridResult result(grid, query.max_series);
  std::optional<Labels> histogram;
  std::string advice;
  Send(form, stop, [&](const Reply& reply) {
    result = GridResult(grid, query.max_series);
    advice = DecodeMatrixReply(reply.body, [&](RawSeries& series) {
      if (series.skipped_histograms > 0) histogram = series.labels;
      // A caching frontend may round the instants down to multiples of the step. Each then stands for our next one.
      ClipAndOrder(series.samples, grid.At(-1) - shift + Duration{1}, grid.Last() - shift);
      if (series.samples.empty()) return;
      const std::span<double> values = result.Row(std::move(series.labels)).values;
      for (const auto& [time, value] : series.samples) values[StepsIn(time + shift - grid.start, grid.step)] = value;
    });
  });
  if (histogram) histograms_.Report(*histogram, result);
  if (!advice.empty()) {
    std::call_once(advice_logged_, [&] {
      spdlog::warn("{}: the answer for {} is whole, but has this note; later notes are not logged: {}", api_.address(),
                   query.expr, advice);
    });
  }
  return result;
}

void QueryRangeReader::Send(const Form& form, const std::stop_token& stop, const ReplyHandler& handle) {
  const auto post = [&](const Form& fields) {
    api_.Send({"/api/v1/query_range", {{"Content-Type", kFormContentType}}, EncodeForm(fields)}, stop, handle);
  };
  if (refuses_extras_) return post(form);
  Form with_extras = form;
  with_extras.emplace_back("nocache", "1");               // Or VictoriaMetrics moves the instants onto its own grid.
  with_extras.emplace_back("partial_response", "false");  // Or Thanos answers without the stores that are down.
  try {
    post(with_extras);
  } catch (const StatusError& error) {
    // Google's service refuses parameters that it does not know. Prometheus's refusals of a query say "parse error".
    if (error.status() != 400 || std::string_view(error.what()).find("parse error") != std::string_view::npos) throw;
    post(form);
    refuses_extras_ = true;
  }
}

}  // namespace foresail
