#include "exporter/body.h"

#include <gtest/gtest.h>
#include <zlib.h>

#include <random>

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

TEST(Body, JoinsShortPiecesAndHandsOverLongOnesAsTheyAre) {
  Body body("a");
  for (const std::string& piece : {std::string(), std::string("b"), std::string(Body::kPieceBytes, 'c')})
    body.Append(piece);
  EXPECT_EQ(body.Take(), "ab");
  EXPECT_EQ(body.size(), Body::kPieceBytes);
  EXPECT_EQ(body.Take().size(), Body::kPieceBytes);
  EXPECT_TRUE(body.empty());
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
      const std::string text = body.Joined();
      EXPECT_TRUE(Gunzipped(std::move(body).Gzipped().Joined(), text.size() + 1) == text) << pieces << " pieces";
    }
  }
}

}  // namespace
}  // namespace foresail
