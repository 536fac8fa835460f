#include "io/address.h"

#include <gmock/gmock.h>

namespace foresail {
namespace {

using testing::FieldsAre;
using testing::Optional;

TEST(Address, IsAHostOrNoneAndAPort) {
  EXPECT_THAT(ParseAddress("web-1.shop:8080"), Optional(FieldsAre("web-1.shop", 8080)));
  EXPECT_THAT(ParseAddress(":0"), Optional(FieldsAre("", 0)));
  EXPECT_THAT(ParseAddress("[::1]:9477"), Optional(FieldsAre("[::1]", 9477)));
  for (const char* text : {"", "web", "web:", "web:65536", "a b:1", "a,b:1", "::1:80", "web:80\n"}) {
    EXPECT_FALSE(ParseAddress(text)) << text;
  }
}

}  // namespace
}  // namespace foresail
