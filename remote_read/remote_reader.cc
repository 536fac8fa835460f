#include "remote_read/remote_reader.h"

#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "promql/pod_join.h"
#include "promql/terms.h"
#include "remote_read/evaluator.h"
#include "remote_read/join/evaluator.h"

namespace foresail {
namespace {

constexpr Duration kSlice = std::chrono::hours(24);
constexpr int kMaxRereads = 2;
constexpr std::size_t kMaxVetted = 10'000;

}  // namespace

std::vector<GridSeries> RemoteReader::Read(const LocalExpr& expr, Dialect dialect, const Query& query,
                                           const std::stop_token& stop) {
  // Each slice reads the range before it again, so it should not be the shorter of the two.
  const std::int64_t count = StepsIn(std::max(kSlice, expr.range), query.grid.step);
  return ReadInSlices(query, count,
                      [&](const TimeGrid& slice) { return ReadSlice(expr, dialect, query, slice, stop); });
}

std::vector<GridSeries> RemoteReader::ReadJoin(const Expr& join, Dialect dialect, const Query& query,
                                               const std::stop_token& stop) {
  const std::optional<Expr> terms = query.count_terms ? ParsePodJoin(CountTerms(query.expr).expr) : std::nullopt;
  const Grouping read = LabelsReadBy(join);  // Its terms are counted by the same.
  const auto fetch = [&](RawQuery wanted, const std::function<void()>& begin, const RawSeriesSink& sink) {
    ReadStored(std::move(wanted), read, stop, begin, sink);
  };
  return ReadInSlices(query, kJoinInstants, [&](const TimeGrid& slice) {
    return JoinEvaluator(join, terms ? &*terms : nullptr, dialect, api_.config().lookback_delta, slice)
        .Run(fetch, query.max_series);
  });
}

std::vector<Arrivals> RemoteReader::ReadArrivals(const ArrivalsQuery& query, const std::stop_token& stop) {
  ArrivalsTally tally(query, api_.config().lookback_delta);
  ReadStored(
      {query.feed.matchers, tally.first(), query.now}, query.feed.grouping, stop, [&] { tally.Clear(); },
      [&](RawSeries& series) { tally.Add(std::move(series.labels), series.samples); });
  return std::move(tally).Finish();
}

ValuesAndArrivals RemoteReader::ReadTogether(const LocalExpr& expr, Dialect dialect, const Query& query,
                                             const ArrivalsQuery& arrivals, const std::stop_token& stop) {
  ArrivalsTally tally(arrivals, api_.config().lookback_delta);
  GridResult values = ReadSlice(expr, dialect, query, query.grid, stop, &tally);
  return {std::move(values).Series(), std::move(tally).Finish()};
}

GridResult RemoteReader::ReadSlice(const LocalExpr& expr, Dialect dialect, const Query& query, const TimeGrid& grid,
                                   const std::stop_token& stop, ArrivalsTally* tally) {
  const Duration lookback = api_.config().lookback_delta;
  std::optional<Evaluator> evaluator;
  std::optional<Labels> histogram;
  const Sampler sampler(expr, dialect, lookback, grid);
  ReadStored(
      {expr.matchers, tally ? std::min(tally->first(), sampler.first()) : sampler.first(), sampler.last()},
      expr.aggregation == LocalExpr::Aggregation::kNone ? Grouping{.without = true} : expr.grouping, stop,
      [&] {
        evaluator.emplace(expr, dialect, lookback, grid, query.max_series, query.count_terms);
        if (tally) tally->Clear();
      },
      [&](RawSeries& series) {
        if (series.skipped_histograms > 0) histogram = series.labels;
        if (tally) tally->Add(series.labels, series.samples);
        evaluator->Add(std::move(series.labels), series.samples);
      });
  GridResult result = std::move(*evaluator).Finish();
  if (histogram) histograms_.Report(*histogram, result);
  return result;
}

void RemoteReader::ReadStored(RawQuery wanted, const Grouping& read, const std::stop_token& stop,
                              const std::function<void()>& begin, const RawSeriesSink& sink) {
  wanted.matchers = OnStoredLabels(wanted.matchers);
  for (int rereads = 0; rereads <= kMaxRereads; ++rereads) {
    // A series that owns the very label which the server adds would lose it here, so we ask for any such first.
    const Labels external = KnownExternalLabels();
    std::vector<RawQuery> queries;
    for (const Label& label : external) queries.push_back(StoredWith(wanted, label));
    queries.push_back(wanted);

    std::optional<LabelCensus> census;
    const auto begin_census = [&] {
      begin();
      census.emplace(wanted.matchers, read);
    };
    Fetch(queries, stop, begin_census, [&](RawSeries& series) {
      if (series.query + 1 < queries.size()) {
        throw AmbiguousLabels(fmt::format("its series have the label {} just as the server's external_labels do",
                                          queries[series.query].matchers.back().name()));
      }
      series.labels = WithoutExternal(std::move(series.labels), external);
      if (!census->Add(series))
        throw AmbiguousLabels("two of its series differ only in one of the server's external_labels");
      ClipAndOrder(series.samples, wanted.first, wanted.last);
      sink(series);
    });
    if (Vet(*census, wanted, stop)) return;
  }
  throw AmbiguousLabels("the server's external labels keep changing, as when url leads to several replicas");
}

bool RemoteReader::Vet(const LabelCensus& census, const RawQuery& query, const std::stop_token& stop) {
  const std::vector<std::string> suspects = census.Suspects();
  std::size_t digest = census.Digest();
  boost::hash_combine(digest, suspects);
  if (const std::lock_guard lock(mutex_); suspects.empty() || vetted_.contains(digest)) return true;

  std::vector<RawQuery> probes;
  probes.reserve(suspects.size());
  for (const std::string& name : suspects) probes.push_back(StoredWithout(query, name));
  Labels found;
  Fetch(
      probes, stop, [&] { found = {}; },
      [&](const RawSeries& series) { found.Set(suspects[series.query], series.labels.Get(suspects[series.query])); });

  const std::lock_guard lock(mutex_);
  for (const auto& [name, value] : found) external_.Set(name, value);
  if (vetted_.size() == kMaxVetted) vetted_.clear();
  if (found.empty()) vetted_.insert(digest);
  return found.empty();
}

Labels RemoteReader::KnownExternalLabels() {
  const std::lock_guard lock(mutex_);
  return external_;
}

void RemoteReader::Fetch(std::span<const RawQuery> queries, const std::stop_token& stop,
                         const std::function<void()>& begin, const RawSeriesSink& sink) {
  const Request request{.path = "/api/v1/read",
                        .headers = {{"Content-Type", prompb::kProtobufContentType},
                                    {"Content-Encoding", "snappy"},
                                    {"X-Prometheus-Remote-Read-Version", "0.1.0"}},
                        .body = EncodeReadRequest(queries)};
  bool is_remote_read = true;
  try {
    api_.Send(request, stop, [&](const Reply& reply) {
      // Some servers ignore which kind we prefer.
      const bool streamed = reply.content_type.starts_with(prompb::kStreamedContentType);
      is_remote_read = streamed || reply.content_type.starts_with(prompb::kProtobufContentType);
      if (!is_remote_read) return;
      begin();
      (streamed ? DecodeStreamedReply : DecodeSamplesReply)(reply.body, queries.size(), sink);
    });
  } catch (const StatusError& error) {
    if (!error.IsNoSuchRoute()) throw;
    throw NoRemoteRead(error.kind(), error.what());
  }
  if (!is_remote_read) throw NoRemoteRead(ReadError::Kind::kBrokenReply, request.path + " did not answer in protobuf");
}

}  // namespace foresail
