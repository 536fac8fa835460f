#include "exporter/body.h"

#include <isa-l/igzip_lib.h>

#include <memory>
#include <stdexcept>
#include <vector>

namespace foresail {

void Body::Append(std::string piece) {
  if (piece.empty()) return;
  size_ += piece.size();
  if (!empty() && pieces_.back().size() + piece.size() <= kPieceBytes) {
    pieces_.back() += piece;
  } else {
    pieces_.push_back(std::move(piece));
  }
}

std::string Body::Take() {
  std::string piece = std::move(pieces_.front());
  pieces_.pop_front();
  size_ -= piece.size();
  return piece;
}

Body Body::Gzipped() && {
  std::vector<std::uint8_t> workspace(ISAL_DEF_LVL1_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->level = 1;
  stream->level_buf = workspace.data();
  stream->level_buf_size = workspace.size();

  Body packed;
  std::string input;
  std::string output(kPieceBytes, '\0');
  while (stream->internal_state.state != ZSTATE_END) {
    if (stream->avail_in == 0 && !empty()) {
      input = Take();
      stream->next_in = reinterpret_cast<std::uint8_t*>(input.data());
      stream->avail_in = input.size();
    }
    stream->end_of_stream = empty() ? 1 : 0;
    stream->next_out = reinterpret_cast<std::uint8_t*>(output.data());
    stream->avail_out = output.size();
    if (isal_deflate(stream.get()) != COMP_OK) throw std::runtime_error("the answer cannot be compressed");
    packed.Append(output.substr(0, output.size() - stream->avail_out));
  }
  return packed;
}

std::string Body::Joined() const {
  std::string text;
  for (const std::string& piece : pieces_) text += piece;
  return text;
}

}  // namespace foresail
