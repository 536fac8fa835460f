#pragma once

#include <deque>
#include <string>
#include <string_view>

namespace foresail {

// The text of an answer. A fleet's is so long and so repetitive that it is kept in compressed pieces, each of which is
// freed as soon as it has been taken.
class Body {
 public:
  static constexpr std::size_t kPieceBytes = 64 << 10;

  Body() = default;
  Body(const std::string& text) { Append(text); }  // NOLINT(google-explicit-constructor): it is that text.
  Body(const char* text) { Append(text); }         // NOLINT(google-explicit-constructor)

  void Append(std::string_view text);
  void Splice(Body other);  // Appends it without unpacking it.

  // Removes the first piece. There must be one.
  std::string Take();

  Body Gzipped() &&;

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

 private:
  void PackTail();

  std::deque<std::string> packed_;  // None is empty.
  std::string tail_;
  std::size_t size_ = 0;
};

}  // namespace foresail
