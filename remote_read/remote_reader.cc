#include "remote_read/remote_reader.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <optional>

#include "remote_read/evaluator.h"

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
                      [&](const TimeGrid& slice) { return ReadSlice(expr, dialect, slice, query.max_series, stop); });
}

GridResult RemoteReader::ReadSlice(const LocalExpr& expr, Dialect dialect, const TimeGrid& grid, std::size_t max_series,
                                   const std::stop_token& stop) {
  const Duration lookback = api_.config().lookback_delta;
  const RawQuery wanted{OnStoredLabels(expr.matchers), grid.start - Reach(expr, dialect, lookback), grid.Last()};
  for (int rereads = 0; rereads <= kMaxRereads; ++rereads) {
    // A series that owns the very label which the server adds would lose it here, so we ask for any such first.
    const Labels external = KnownExternalLabels();
    std::vector<RawQuery> queries;
    for (const Label& label : external) queries.push_back(StoredWith(wanted, label));
    queries.push_back(wanted);

    std::optional<Evaluator> evaluator;
    LabelCensus census;
    const auto begin = [&] {
      evaluator.emplace(expr, dialect, lookback, grid, max_series);
      census = {};
    };
    Fetch(queries, stop, begin, [&](RawSeries& series) {
      if (series.query + 1 < queries.size()) {
        throw AmbiguousLabels(fmt::format("its series have the label {} just as the server's external_labels do",
                                          queries[series.query].matchers.back().name()));
      }
      Labels labels = WithoutExternal(series.labels, external);
      census.Add(labels);
      ClipAndOrder(series.samples, wanted.first, wanted.last);
      evaluator->Add(std::move(labels), series.samples);
    });
    if (Vet(census, wanted, stop)) return std::move(*evaluator).Finish();
  }
  throw AmbiguousLabels("the server's external labels keep changing, as when url leads to several replicas");
}

bool RemoteReader::Vet(const LabelCensus& census, const RawQuery& query, const std::stop_token& stop) {
  const std::vector<std::string>& suspects = census.suspects();
  if (const std::lock_guard lock(mutex_); suspects.empty() || vetted_.contains(census.digest())) return true;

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
  if (found.empty()) vetted_.insert(census.digest());
  return found.empty();
}

Labels RemoteReader::KnownExternalLabels() {
  const std::lock_guard lock(mutex_);
  return external_;
}

void RemoteReader::Fetch(std::span<const RawQuery> queries, const std::stop_token& stop,
                         const std::function<void()>& begin, const RawSeriesSink& sink) {
  const prompb::ResponseType preferred = preferred_;
  const Request request{.path = "/api/v1/read",
                        .headers = {{"Content-Type", prompb::kProtobufContentType},
                                    {"Content-Encoding", "snappy"},
                                    {"X-Prometheus-Remote-Read-Version", "0.1.0"}},
                        .body = EncodeReadRequest(queries, preferred)};
  const RawSeriesSink noting_histograms = [&](RawSeries& series) {
    if (series.skipped_histograms > 0) {
      std::call_once(histograms_logged_, [&] {
        spdlog::warn(
            "{}: skipped {} pieces of native histogram in {}, and will skip any more; use histogram_count() on it",
            api_.address(), series.skipped_histograms, series.labels.ToString());
      });
    }
    sink(series);
  };
  bool is_remote_read = true;
  try {
    api_.Send(request, stop, [&](const Reply& reply) {
      // Some servers ignore which kind we prefer.
      const bool streamed = reply.content_type.starts_with(prompb::kStreamedContentType);
      is_remote_read = streamed || reply.content_type.starts_with(prompb::kProtobufContentType);
      if (!is_remote_read) return;
      begin();
      (streamed ? DecodeStreamedReply : DecodeSamplesReply)(reply.body, queries.size(), noting_histograms);
    });
  } catch (const StatusError& error) {
    if (!error.IsNoSuchRoute()) throw;
    throw NoRemoteRead(error.kind(), error.what());
  } catch (const UnknownChunkEncoding&) {
    if (preferred == prompb::ResponseType::kSamples) {
      throw NoRemoteRead(ReadError::Kind::kBrokenReply, "its chunks have an encoding that we do not know");
    }
    preferred_ = prompb::ResponseType::kSamples;
    return Fetch(queries, stop, begin, sink);
  }
  if (!is_remote_read) throw NoRemoteRead(ReadError::Kind::kBrokenReply, request.path + " did not answer in protobuf");
}

}  // namespace foresail
