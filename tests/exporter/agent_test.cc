#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <thread>

#include "exporter/agent/line_server.h"
#include "exporter/agent/reply.h"
#include "rules/live/backend.h"
#include "rules/placement/placements.h"
#include "tests/support/refusal.h"
#include "tests/support/scratch_folder.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

std::string Ask(const LineServer& server, std::string_view line) {
  const int connection = socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  EXPECT_EQ(write(connection, line.data(), line.size()), line.size());
  std::string reply(100, '\0');
  reply.resize(std::max<ssize_t>(0, read(connection, reply.data(), reply.size())));
  close(connection);
  return reply;
}

// With nothing to read, it never connects to Prometheus.
std::string RulesWithUp(const std::string& up) {
  return R"(prometheus: {url: 'http://127.0.0.1:1'}
groups:
  - name: shop
    interval: 100ms
    placement:
      machines: [{name: a, cpu: 8, memory: 8}]
      classes: [{name: buy, load: 1, chain: [{service: web, work: 0.01}]}]
      instances:
        - {name: small, service: web, machine: a, cpu: 1, memory: 0}
        - {name: large, service: web, machine: a, cpu: 4, memory: 0, up: )" +
         up + "}";
}

// On real threads, for TSan's sake.
TEST(Agent, FollowsThePlanThroughReloads) {
  const ScratchFolder folder;
  Placements placements(WallClock, {});
  Surroundings surroundings = RealSurroundings({});
  surroundings.follower = std::bind_front(&Placements::Follow, &placements);
  Backend backend(folder.Write("rules.yml", RulesWithUp("1")), std::move(surroundings));
  const LineServer server("127.0.0.1:0",
                          [&](const std::string& line) { return AgentReply(placements.TakeSnapshots(), line); });
  const std::jthread other_client([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(1ms)) EXPECT_EQ(Ask(server, "bank buy small\n"), "");
  });
  for (const bool up : {true, false, true, false}) {
    folder.Write("rules.yml", RulesWithUp(up ? "1" : "0"));
    backend.Reload();
    const std::string wanted = up ? "256%\n" : "0%\n";
    for (int i = 0; i < 3000 && Ask(server, "shop buy large\n") != wanted; ++i) std::this_thread::sleep_for(10ms);
    EXPECT_EQ(Ask(server, "shop buy large\n"), wanted);
    EXPECT_EQ(Ask(server, "shop buy small\n"), up ? "0%\n" : "256%\n");
  }
}

TEST(Agent, RefusesABadAddress) {
  for (const char* address : {"9478", "127.0.0.1:", "127.0.0.1:70000", "127.0.0.1:1x", "localhost:0"}) {
    EXPECT_THAT(RefusalOf([&] { LineServer(address, nullptr); }),
                testing::HasSubstr("is not an IPv4 address and port"));
  }
}

}  // namespace
}  // namespace foresail
