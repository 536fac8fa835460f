#include "exporter/body.h"

#include <isa-l/igzip_lib.h>
#include <snappy.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <vector>

namespace foresail {

void Body::Append(std::string_view text) {
  size_ += text.size();
  while (tail_.size() + text.size() > kPieceBytes) {
    const std::size_t room = kPieceBytes - tail_.size();
    tail_ += text.substr(0, room);
    text.remove_prefix(room);
    PackTail();
  }
  tail_ += text;
}

void Body::Splice(Body other) {
  if (!other.packed_.empty() && !tail_.empty()) PackTail();
  std::ranges::move(other.packed_, std::back_inserter(packed_));
  size_ += other.size_ - other.tail_.size();
  Append(other.tail_);
}

void Body::PackTail() {
  snappy::Compress(tail_.data(), tail_.size(), &packed_.emplace_back());
  packed_.back().shrink_to_fit();
  tail_.clear();
}

std::string Body::Take() {
  std::string piece;
  if (packed_.empty()) {
    piece.swap(tail_);
  } else {
    snappy::Uncompress(packed_.front().data(), packed_.front().size(), &piece);
    packed_.pop_front();
  }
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
    packed.Append({output.data(), output.size() - stream->avail_out});
  }
  return packed;
}

}  // namespace foresail
