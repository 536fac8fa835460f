#pragma once

#include <string>

#include "remote_read/wire/byte_stream.h"
#include "remote_read/wire/read_reply.h"

namespace foresail {

// Decodes the JSON answer to a query_range as it arrives. Throws ReadError, also if the answer is marked as partial,
// which may show only after its series have gone to `sink`. Returns any warning that leaves the answer whole.
std::string DecodeMatrixReply(const ByteStream& body, const RawSeriesSink& sink);

}  // namespace foresail
