#include "audit/gentle_source.h"

#include <gmock/gmock.h>

#include <thread>

namespace foresail::audit {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

class SlowServer final : public SeriesSource {
 public:
  std::vector<GridSeries> Read(const Query& query, const std::stop_token& /*stop*/) override {
    asked = query.expr;
    began.push_back(Clock::now());
    std::this_thread::sleep_for(20ms);
    return {};
  }

  std::string asked;
  std::vector<Clock::time_point> began;
};

TEST(GentleSource, RestsForAsLongAsASlowReadTook) {
  const auto server = std::make_shared<SlowServer>();
  GentleSource source(server, {}, 1ms);
  source.Read({"up"}, {});
  source.Read({"up"}, {});
  EXPECT_GE(server->began[1] - server->began[0], 40ms);
}

TEST(GentleSource, KeepsEachSelectorToOneCluster) {
  const auto server = std::make_shared<SlowServer>();
  GentleSource source(server, {});
  source.KeepTo({Matcher::Type::kEqual, "cluster", "a\"b"});
  source.Read({R"(sum(rate(x{job="j"}[1m] offset 2m)) / y)"}, {});
  EXPECT_EQ(server->asked, R"(sum(rate(x{job="j", cluster="a\"b"}[1m] offset 2m)) / y{cluster="a\"b"})");
}

}  // namespace
}  // namespace foresail::audit
