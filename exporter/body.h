#pragma once

#include <deque>
#include <string>

namespace foresail {

// The text of an answer, in pieces. A fleet's is so long that a second copy would be felt, and each piece can be freed
// as soon as it has been compressed or sent.
class Body {
 public:
  static constexpr std::size_t kPieceBytes = 64 << 10;  // Shorter ones are joined, up to this.

  Body() = default;
  Body(std::string text) { Append(std::move(text)); }  // NOLINT(google-explicit-constructor): it is that text.
  Body(const char* text) : Body(std::string(text)) {}  // NOLINT(google-explicit-constructor)

  void Append(std::string piece);

  // Removes the first piece. There must be one.
  std::string Take();

  Body Gzipped() &&;
  std::string Joined() const;

  std::size_t size() const { return size_; }
  bool empty() const { return pieces_.empty(); }

 private:
  std::deque<std::string> pieces_;  // None is empty.
  std::size_t size_ = 0;
};

}  // namespace foresail
