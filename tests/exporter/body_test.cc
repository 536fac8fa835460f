#include "exporter/body.h"

#include <gtest/gtest.h>
#include <zlib.h>

#include <random>

#include "tests/exporter/text_of.h"

namespace foresail {
namespace {

std::string Gunzipped(std::string packed, std::size_t most) {
  std::string text(most, '\0');
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size()),
                  .next_out = reinterpret_cast<Bytef*>(text.data()),
                  .avail_out = static_cast<uInt>(text.size())};
  EXPECT_EQ(inflateInit2(&stream, 16 + MAX_WBITS), Z_OK);
  EXPECT_EQ(inflate(&stream, Z_FINISH), Z_STREAM_END);
  EXPECT_EQ(stream.avail_in, 0);
  inflateEnd(&stream);
  return text.substr(0, stream.total_out);
}

TEST(Body, GivesBackInBoundedPiecesWhateverWasAppendedOrSpliced) {
  std::mt19937 random(1);
  Body body;
  std::string text;
  for (std::size_t i = 0; i < 60; ++i) {
    const std::array<std::size_t, 5> sizes{0, 1, Body::kPieceBytes - 1, Body::kPieceBytes, 2 * Body::kPieceBytes + 1};
    const std::string piece(sizes[random() % sizes.size()], static_cast<char>('A' + i));
    random() % 2 == 0 ? body.Append(piece) : body.Splice(piece);
    text += piece;
  }
  for (std::string_view rest = text; !rest.empty();) {
    ASSERT_EQ(body.size(), rest.size());
    const std::string piece = body.Take();
    ASSERT_TRUE(!piece.empty() && piece.size() <= Body::kPieceBytes && rest.starts_with(piece)) << rest.size();
    rest.remove_prefix(piece.size());
  }
  EXPECT_TRUE(body.empty());
}

TEST(Body, OfShortPartsIsOnePiece) {
  Body body("a");
  body.Splice("b");
  body.Append("c");
  EXPECT_EQ(body.Take(), "abc");
}

TEST(Body, IsOneGzipStreamWhateverItsPieces) {
  std::mt19937 random(1);
  for (const int pieces : {0, 1, 2, 12}) {
    for (const unsigned letters : {2, 256}) {
      Body body;
      for (int i = 0; i < pieces; ++i) {
        std::string piece(random() % (3 * Body::kPieceBytes), '\0');
        for (char& letter : piece) letter = static_cast<char>(random() % letters);
        body.Append(piece);
      }
      const std::string text = TextOf(body);
      EXPECT_TRUE(Gunzipped(TextOf(std::move(body).Gzipped()), text.size() + 1) == text) << pieces << " pieces";
    }
  }
}

}  // namespace
}  // namespace foresail
