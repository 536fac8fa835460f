#include "remote_read/wire/read_reply.h"

#include <fmt/format.h>
#include <protozero/pbf_message.hpp>
#include <snappy.h>

#include "remote_read/wire/fields.h"
#include "remote_read/wire/frames.h"
#include "remote_read/wire/xor_chunk.h"

namespace foresail {
namespace {

using protozero::data_view;
using protozero::pbf_message;
using enum ReadError::Kind;

constexpr std::size_t kMaxSamplesReplyBytes = 256 << 20;  // Packed or not.
constexpr std::size_t kMaxSamplesPerSeries = 10'000'000;
constexpr std::size_t kMaxLabelsPerSeries = 1000;

// A field of another wire type than we expect counts as unknown, and is skipped.
constexpr std::uint32_t Bytes(auto field) { return tag_and_type(field, protozero::pbf_wire_type::length_delimited); }
constexpr std::uint32_t Varint(auto field) { return tag_and_type(field, protozero::pbf_wire_type::varint); }
constexpr std::uint32_t Fixed64(auto field) { return tag_and_type(field, protozero::pbf_wire_type::fixed64); }

std::string_view Text(data_view view) { return {view.data(), view.size()}; }

[[noreturn]] void Malformed(std::string_view problem) {
  throw ReadError(kBrokenReply,
                  fmt::format("the reply is not valid remote read: {}; check url, or set read: query_range", problem));
}

// Calls `visit` with each occurrence of a field that holds a message.
template <typename Field>
void ForEach(data_view bytes, Field field, const auto& visit) {
  pbf_message<Field> message(bytes);
  while (message.next(field, protozero::pbf_wire_type::length_delimited)) visit(message.get_view());
}

Labels DecodeLabels(data_view series, auto field) {
  std::size_t count = 0;
  ForEach(series, field, [&](data_view /*label*/) { ++count; });
  if (count > kMaxLabelsPerSeries) {
    throw ReadError(kTooLarge, fmt::format("a series has over {} labels; drop some", kMaxLabelsPerSeries));
  }
  Labels labels;
  labels.Reserve(count);
  ForEach(series, field, [&](data_view label) {
    std::string_view name;
    std::string_view value;
    ForEach(label, prompb::Label::kName, [&](data_view text) { name = Text(text); });
    ForEach(label, prompb::Label::kValue, [&](data_view text) { value = Text(text); });
    labels.Set(name, value);
  });
  return labels;
}

void CheckSize(const RawSeries& series) {
  if (series.samples.size() <= kMaxSamplesPerSeries) return;
  throw ReadError(
      kTooLarge, fmt::format("one series has over {} samples in one reply; use a shorter range", kMaxSamplesPerSeries));
}

void DecodeChunk(pbf_message<prompb::Chunk> chunk, RawSeries& series) {
  using enum prompb::ChunkEncoding;
  prompb::ChunkEncoding encoding = kUnknown;
  std::string_view data;
  while (chunk.next()) {
    switch (chunk.tag_and_type()) {
      case Varint(prompb::Chunk::kEncoding):
        encoding = static_cast<prompb::ChunkEncoding>(chunk.get_enum());
        break;
      case Bytes(prompb::Chunk::kData):
        data = Text(chunk.get_view());
        break;
      default:
        chunk.skip();
    }
  }
  switch (encoding) {
    case kXor:
      DecodeXorChunk(data, series.samples);
      return CheckSize(series);
    case kHistogram:
    case kFloatHistogram:
    case kHistogramWithStarts:
    case kFloatHistogramWithStarts:
      ++series.skipped_histograms;
      return;
    default:
      throw UnknownChunkEncoding();
  }
}

Sample DecodeSample(pbf_message<prompb::Sample> message) {
  Sample sample;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case Fixed64(prompb::Sample::kValue):
        sample.value = message.get_double();
        break;
      case Varint(prompb::Sample::kTimestampMs):
        sample.time = Timestamp{Duration{message.get_int64()}};
        break;
      default:
        message.skip();
    }
  }
  return sample;
}

std::size_t QueryIndex(pbf_message<prompb::ChunkedReadResponse> frame) {
  return frame.next(prompb::ChunkedReadResponse::kQueryIndex, protozero::pbf_wire_type::varint) ? frame.get_uint64()
                                                                                                : 0;
}

std::string Uncompress(const std::string& packed) {
  std::size_t size = 0;
  if (snappy::GetUncompressedLength(packed.data(), packed.size(), &size) && size > kMaxSamplesReplyBytes) {
    throw ReadError(kTooLarge,
                    fmt::format("the reply unpacks to over {} MiB; select fewer series, or set read: query_range",
                                kMaxSamplesReplyBytes >> 20));
  }
  std::string bytes;
  if (!snappy::Uncompress(packed.data(), packed.size(), &bytes)) Malformed("it is not a whole snappy block");
  return bytes;
}

void Restart(RawSeries& series, std::size_t query, Labels labels) {
  series.query = query;
  series.labels = std::move(labels);
  series.samples.clear();
  series.skipped_histograms = 0;
  series.came_in_parts = false;
}

}  // namespace

void DecodeStreamedReply(const ByteStream& body, std::size_t queries, const RawSeriesSink& sink) try {
  FrameReader frames(body);
  RawSeries series;
  bool begun = false;
  while (const auto payload = frames.Next()) {
    const data_view frame(payload->data(), payload->size());
    const std::size_t query = QueryIndex(frame);
    if (query >= queries) Malformed("it answers a query that was not asked");
    ForEach(frame, prompb::ChunkedReadResponse::kSeries, [&](data_view part) {
      // A long series goes on over several frames.
      Labels labels = DecodeLabels(part, prompb::ChunkedSeries::kLabels);
      if (!begun || query != series.query || labels != series.labels) {
        if (begun) sink(series);
        Restart(series, query, std::move(labels));
        begun = true;
      } else {
        series.came_in_parts = true;
      }
      ForEach(part, prompb::ChunkedSeries::kChunks, [&](data_view chunk) { DecodeChunk(chunk, series); });
    });
  }
  if (begun) sink(series);
} catch (const protozero::exception& error) {
  Malformed(error.what());
}

void DecodeSamplesReply(const ByteStream& body, std::size_t queries, const RawSeriesSink& sink) try {
  const std::string bytes = Uncompress(ReadAll(body, kMaxSamplesReplyBytes));
  RawSeries series;
  std::size_t query = 0;
  ForEach(bytes, prompb::ReadResponse::kResults, [&](data_view result) {
    if (query == queries) Malformed("it answers a query that was not asked");
    ForEach(result, prompb::QueryResult::kTimeseries, [&](data_view message) {
      Restart(series, query, DecodeLabels(message, prompb::TimeSeries::kLabels));
      ForEach(message, prompb::TimeSeries::kSamples, [&](data_view sample) {
        series.samples.push_back(DecodeSample(sample));
        CheckSize(series);
      });
      ForEach(message, prompb::TimeSeries::kHistograms, [&](data_view /*histogram*/) { ++series.skipped_histograms; });
      sink(series);
    });
    ++query;
  });
  if (query < queries) Malformed("it leaves a query unanswered");
} catch (const protozero::exception& error) {
  Malformed(error.what());
}

}  // namespace foresail
