// What arrives over the network.

#include <snappy.h>

#include "exporter/read/request.h"
#include "remote_read/evaluator.h"
#include "remote_read/wire/matrix_reply.h"
#include "remote_read/wire/read_reply.h"
#include "series/error.h"
#include "tests/fuzz/targets.h"
#include "tests/remote_read/wire_encoder.h"

namespace foresail::fuzz {
namespace {

using namespace std::chrono_literals;

const Labels kLabels{{"__name__", "requests_total"}, {"app", "web"}};
const RawSamples kSamples =
    Raw({{Timestamp{1s}, 1}, {Timestamp{16s}, 7.5}, {Timestamp{31001ms}, 2}, {Timestamp{9min}, 2}});

std::string Compress(const std::string& bytes) {
  std::string packed;
  snappy::Compress(bytes.data(), bytes.size(), &packed);
  return packed;
}

std::string Uncompress(const std::string& packed) {
  std::string bytes;
  snappy::Uncompress(packed.data(), packed.size(), &bytes);
  return bytes;
}

// Whatever decodes goes on to the arithmetic.
void Evaluate(RawSeries& series) {
  static const LocalExpr rate = *ParseLocalExpr(Tokenize("avg by (app) (rate(requests_total[1m]))"));
  const TimeGrid grid{Timestamp{}, 30s, 20};
  ClipAndOrder(series.samples, grid.start - rate.range, grid.Last());
  Evaluator evaluator(rate, {}, 5min, grid, 1);
  evaluator.Add(series.labels, series.samples);
  for (const GridSeries& result : std::move(evaluator).Finish().Series()) {
    Ensure(std::ssize(result.values) == grid.count, "a value for each instant");
  }
}

bool AcceptsStream(const std::string& stream) try {
  return PassesWithout<ReadError>([&] { DecodeStreamedReply(InPieces(stream, 61), 1, Evaluate); });
} catch (const UnknownChunkEncoding&) {
  return false;
}

// A checksum would stop nearly every mutation, so the bytes are also tried as a frame's payload and as a chunk.
bool AcceptsFrames(const std::string& bytes) {
  const std::array results{AcceptsStream(bytes), AcceptsStream(Frame(bytes)),
                           AcceptsStream(SeriesFrame(kLabels, {bytes}))};
  return results != decltype(results){};
}

bool AcceptsReply(const std::string& bytes) {
  return PassesWithout<ReadError>([&] { DecodeSamplesReply(InPieces(Compress(bytes), 61), 1, Evaluate); }) ||
         PassesWithout<ReadError>([&] { DecodeMatrixReply(InPieces(bytes, 61), Evaluate); });
}

bool AcceptsPackedRequest(const std::string& packed) try {
  return PassesWithout<InputError>(
      [&] { Ensure(DecodeReadRequest(packed).size() <= kMaxReadQueries, "no more queries than the limit"); });
} catch (const ReadTooLarge&) {
  return false;
}

bool AcceptsRequest(const std::string& bytes) {
  return AcceptsPackedRequest(Compress(bytes)) || AcceptsPackedRequest(bytes);
}

}  // namespace

std::vector<Target> WireTargets() {
  const std::string frame = SeriesFrame(kLabels, {XorChunk(kSamples)});
  constexpr std::size_t kShortFramesHeader = 5;
  const std::array queries{
      RawQuery{{{Matcher::Type::kEqual, "source", "foresail"}, {Matcher::Type::kRegex, "app", "w.*"}},
               Timestamp{1h},
               Timestamp{2h}}};
  return {{"frames", AcceptsFrames, {frame + frame, frame.substr(kShortFramesHeader), XorChunk(kSamples)}},
          {"replies",
           AcceptsReply,
           {Uncompress(SamplesReply(kLabels, kSamples)),
            R"({"status":"success","warnings":[],"isPartial":false,"data":{"resultType":"matrix","result":[)"
            R"({"metric":{"app":"web"},"values":[[1,"1"],[16.5,"+Inf"],[31,"NaN"]]}]}})"}},
          {"read_requests", AcceptsRequest, {Uncompress(EncodeReadRequest(queries))}}};
}

}  // namespace foresail::fuzz
