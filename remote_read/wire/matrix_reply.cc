#include "remote_read/wire/matrix_reply.h"

#include <fmt/format.h>
#include <rapidjson/reader.h>

#include <array>
#include <charconv>
#include <cmath>

#include "remote_read/wire/excerpt.h"

namespace foresail {
namespace {

using enum ReadError::Kind;

constexpr std::size_t kMaxDepth = 32;
constexpr std::size_t kMaxPointsPerSeries = 1'000'000;
constexpr double kLatestUnixSeconds = 1e11;

// A ByteStream in the form that RapidJSON reads.
class JsonInput {
 public:
  using Ch = char;

  explicit JsonInput(const ByteStream& stream) : stream_(&stream), piece_(stream()) {}

  char Peek() const { return piece_.empty() ? '\0' : piece_.front(); }
  char Take() {
    if (piece_.empty()) return '\0';
    const char taken = piece_.front();
    piece_.remove_prefix(1);
    if (piece_.empty()) piece_ = (*stream_)();
    return taken;
  }
  bool ended() const { return piece_.empty(); }

  // These serve error offsets and parsing in place, of which we use neither.
  static std::size_t Tell() { return 0; }
  static char* PutBegin() { return nullptr; }
  static void Put(char /*c*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

 private:
  const ByteStream* stream_;
  std::string_view piece_;
};

// Follows {"status", "warnings": [], "data": {"resultType", "result": [{"metric": {}, "values": [[time, "value"]]}]}}.
class MatrixHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, MatrixHandler> {
 public:
  explicit MatrixHandler(const RawSeriesSink& sink) : sink_(sink) {}

  bool StartObject() { return Enter(); }
  bool StartArray() { return Enter(); }
  bool EndObject(rapidjson::SizeType /*members*/) { return Leave(); }
  bool EndArray(rapidjson::SizeType /*elements*/) { return Leave(); }

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    key_.assign(text, size);
    if (place() == Place::kSeries && key_ == "histograms") ++series_.skipped_histograms;
    return true;
  }

  bool String(const char* data, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view text(data, size);
    if (place() == Place::kPoint) return TakeValue(text);
    if (place() == Place::kMetric) series_.labels.Set(key_, text);
    if (place() == Place::kData && key_ == "resultType") is_matrix_ = text == "matrix";
    if (place() == Place::kTop && key_ == "status") succeeded_ = text == "success";
    if (place() == Place::kTop && key_ == "error") {
      throw ReadError(kRejected, fmt::format("the query failed: {}; check expr", Excerpt(text)));
    }
    if (place() == Place::kWarnings) TakeWarning(text);
    return true;
  }

  bool Bool(bool value) {
    if (value && place() == Place::kTop && key_ == "isPartial") Partial("some storage nodes did not answer");
    return true;
  }

  bool Double(double seconds) {
    if (place() != Place::kPoint) return true;
    if (std::abs(seconds) > kLatestUnixSeconds || point_parts_++ != 0) return false;
    point_.time = Timestamp{Duration{std::llround(seconds * 1000)}};
    return true;
  }
  bool Int(int number) { return Double(number); }
  bool Uint(unsigned number) { return Double(number); }
  bool Int64(std::int64_t number) { return Double(static_cast<double>(number)); }
  bool Uint64(std::uint64_t number) { return Double(static_cast<double>(number)); }

  bool complete() const { return succeeded_ && is_matrix_; }
  const std::string& advice() const { return advice_; }

 private:
  enum class Place { kOutside, kTop, kWarnings, kData, kResult, kSeries, kMetric, kValues, kPoint, kElsewhere };

  [[noreturn]] static void Partial(std::string_view warning) {
    throw ReadError(kBrokenReply, fmt::format("the answer may be partial: {}; check the server's storage and backends",
                                              Excerpt(warning)));
  }

  // The engine's own notes are about the data, such as a bad `le`, and would come again with every try. Thanos may put
  // words in front of them.
  void TakeWarning(std::string_view text) {
    if (text.find("PromQL warning:") != std::string_view::npos) {
      advice_ = Excerpt(text);
    } else if (text.find("PromQL info:") == std::string_view::npos) {
      Partial(text);
    }
  }

  Place place() const { return path_[depth_]; }

  Place Inner() const {
    using enum Place;
    if (place() == kValues) return kPoint;
    if (place() == kOutside) return kTop;
    if (place() == kResult) return kSeries;
    if (place() == kTop && key_ == "warnings") return kWarnings;
    if (place() == kTop && key_ == "data") return kData;
    if (place() == kData && key_ == "result") return kResult;
    if (place() == kSeries && key_ == "metric") return kMetric;
    if (place() == kSeries && key_ == "values") return kValues;
    return kElsewhere;
  }

  bool Enter() {
    if (depth_ + 1 == kMaxDepth) {
      throw ReadError(ReadError::Kind::kBrokenReply, fmt::format("the reply nests over {} deep; check url", kMaxDepth));
    }
    const Place inner = Inner();
    path_[++depth_] = inner;
    point_parts_ = 0;
    return true;
  }

  bool Leave() {
    const Place left = path_[depth_--];
    if (left == Place::kPoint) {
      series_.samples.push_back(point_);
      return point_parts_ == 2 && series_.samples.size() <= kMaxPointsPerSeries;
    }
    if (left == Place::kSeries) {
      sink_(series_);
      series_.labels = {};
      series_.samples.clear();
      series_.skipped_histograms = 0;
    }
    return true;
  }

  bool TakeValue(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);  // As in +Inf.
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), point_.value);
    return point_parts_++ == 1 && error == std::errc{} && end == text.data() + text.size();
  }

  const RawSeriesSink& sink_;
  std::array<Place, kMaxDepth> path_{};
  std::size_t depth_ = 0;
  std::string key_;
  std::string advice_;
  RawSeries series_;
  Sample point_;
  int point_parts_ = 0;
  bool succeeded_ = false;
  bool is_matrix_ = false;
};

}  // namespace

std::string DecodeMatrixReply(const ByteStream& body, const RawSeriesSink& sink) {
  JsonInput input(body);
  MatrixHandler handler(sink);
  if (rapidjson::Reader().Parse(input, handler).IsError() || !input.ended() || !handler.complete()) {
    throw ReadError(kBrokenReply, "the reply is not a whole answer to query_range; check url, with its base path");
  }
  return handler.advice();
}

}  // namespace foresail
