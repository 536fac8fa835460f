#include "exporter/http_message.h"

#include <gtest/gtest.h>

namespace foresail {
namespace {

TEST(PathOf, DecodesAndSimplifies) {
  const std::pair<const char*, const char*> cases[] = {
      {"/metrics?a=/../b", "/metrics"},
      {"//api//v1/read", "/api/v1/read"},
      {"/%6detrics", "/metrics"},
      {"/-/ready/%2e%2E/../metrics", "/metrics"},
      {"/..", "/"},
      {"/%zz%4z+%4", "/%zz%4z+%4"},
      {"/%", "/%"},
  };
  for (const auto& [target, path] : cases) EXPECT_EQ(PathOf(target), path) << target;
}

TEST(WebRequest, DecodesTheFirstParameterOfAName) {
  const std::pair<const char*, const char*> cases[] = {
      {"/", ""}, {"/?q", ""}, {"/?seq=1", ""}, {"/?seq=1&q=a&q=b", "a"}, {"/?q=a+b%2B%26%C3%A9=?", "a b+&é=?"},
  };
  for (const auto& [target, value] : cases)
    EXPECT_EQ(WebRequest{.query = QueryOf(target)}.Parameter("q"), value) << target;
}

}  // namespace
}  // namespace foresail
