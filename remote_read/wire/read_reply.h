#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <vector>

#include "remote_read/wire/byte_stream.h"
#include "remote_read/wire/sample.h"
#include "series/labels.h"

namespace foresail {

// A series as the server sent it.
struct RawSeries {
  std::size_t query = 0;  // Its place in the request.
  Labels labels;
  std::vector<Sample> samples;
  std::size_t skipped_histograms = 0;  // Chunks or samples of a native histogram.
  bool came_in_parts = false;          // It is very long, or else two series with the same labels.
};

// Takes each series once it is whole, and may alter it. The next series reuses its memory.
using RawSeriesSink = std::function<void(RawSeries&)>;

// A stream holds floats in a layout that we do not decode, such as XOR2.
class UnknownChunkEncoding : public std::exception {};

// Decode the two kinds of reply to a request of `queries` queries. Both throw ReadError.
void DecodeStreamedReply(const ByteStream& body, std::size_t queries, const RawSeriesSink& sink);
void DecodeSamplesReply(const ByteStream& body, std::size_t queries, const RawSeriesSink& sink);

}  // namespace foresail
