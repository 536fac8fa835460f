#include "remote_read/dialect.h"

#include <gtest/gtest.h>

namespace foresail {
namespace {

TEST(DialectOf, KnowsWhichVersionsChangedWhat) {
  const auto of = [](const std::string& data) { return DialectOf(R"({"status":"success","data":{)" + data + "}}"); };
  EXPECT_EQ(of(R"("version":"2.50.1+ds")"), (Dialect{false, false}));
  EXPECT_EQ(of(R"("version":"2.51.0")"), (Dialect{true, false}));
  EXPECT_EQ(of(R"("version":"3.0.0-rc.1")"), (Dialect{true, true}));
  EXPECT_EQ(of(R"("version":"0.37.2")"), std::nullopt);
  EXPECT_EQ(of(R"("application":"Grafana Mimir","version":"2.15.0")"), std::nullopt);
  EXPECT_EQ(of(""), std::nullopt);
  EXPECT_EQ(DialectOf("<html>"), std::nullopt);
}

}  // namespace
}  // namespace foresail
