#include <spdlog/spdlog.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

#include "cli/commands.h"
#include "exporter/agent/line_server.h"
#include "exporter/agent/reply.h"
#include "exporter/guard.h"
#include "exporter/metrics/placement.h"
#include "exporter/routes.h"
#include "io/address.h"
#include "rules/live/backend.h"
#include "rules/placement/placements.h"
#include "series/error.h"

namespace foresail {
namespace {

constexpr int kMostConnections = 4096;
constexpr int kStopSignal = SIGUSR1;  // Tells the main thread, once it is free to listen.
constexpr Duration kStopWithin = std::chrono::seconds(3);

struct ServeOptions {
  std::string config_file;
  std::string listen_address = "127.0.0.1:9477";
  std::string agent_address;
  std::string storage_path;
  bool enable_lifecycle = false;
  std::string basic_auth_file;
  std::string bearer_token_file;
  std::optional<int> max_connections = WebLimits{}.connections;
  std::optional<int> max_requests = WebLimits{}.requests;
  std::string log_level = "info";
  std::optional<int> shard;
  std::optional<int> total_shards;
};

Shard ShardOf(const ServeOptions& options) {
  if (!options.shard && !options.total_shards) return {};
  const Shard shard{options.shard.value_or(-1), options.total_shards.value_or(0)};
  if (shard.index >= 0 && shard.index < shard.total && shard.total <= Shard::kMost) return shard;
  throw InputError(fmt::format("give both --total-shards N, up to {}, and --shard, from 0 to N - 1", Shard::kMost));
}

WebLimits LimitsOf(const ServeOptions& options) {
  const auto checked = [](std::string_view flag, int count) {
    if (count >= 1 && count <= kMostConnections) return count;
    throw InputError(fmt::format("{} cannot be {}; write a number from 1 to {}", flag, count, kMostConnections));
  };
  return {checked("--web.max-connections", *options.max_connections),
          checked("--web.max-requests", *options.max_requests)};
}

sigset_t SetOf(std::initializer_list<int> numbers) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : numbers) sigaddset(&signals, number);
  return signals;
}

int Await(std::initializer_list<int> numbers) {
  const sigset_t signals = SetOf(numbers);
  int number = 0;
  sigwait(&signals, &number);
  return number;
}

// Work on a disk that hangs cannot be cancelled. Leaving it is safe, as a file stays whole until it is replaced.
void StopOnRequest() {
  Await({SIGINT, SIGTERM});
  spdlog::info("stopping");
  kill(getpid(), kStopSignal);
  std::this_thread::sleep_for(kStopWithin);
  spdlog::warn("some work has not ended after {}; exiting without it", FormatDuration(kStopWithin));
  std::_Exit(0);
}

std::unique_ptr<LineServer> StartAgent(const std::string& address, const Placements& placements) {
  if (address.empty()) return nullptr;
  const auto answer = [&placements](const std::string& request) {
    return AgentReply(placements.TakeSnapshots(), request);
  };
  auto agent = WithPlace("--haproxy.agent-address", [&] { return std::make_unique<LineServer>(address, answer); });
  spdlog::info("answering HAProxy's agent checks on port {}", agent->port());
  return agent;
}

int Serve(const ServeOptions& options) {
  spdlog::set_level(spdlog::level::from_str(options.log_level));
  const sigset_t signals = SetOf({SIGHUP, SIGINT, SIGTERM, SIGPIPE, kStopSignal});
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);  // Every thread inherits this.
  std::thread(StopOnRequest).detach();
  const WebLimits limits = LimitsOf(options);
  const Guard guard(options.basic_auth_file, options.bearer_token_file);
  Placements placements(WallClock, ShardOf(options));
  Surroundings surroundings = RealSurroundings(options.storage_path);
  surroundings.follower = std::bind_front(&Placements::Follow, &placements);
  Backend backend(options.config_file, std::move(surroundings), ShardOf(options));
  const auto add_placements = [&](MetricsPage& page) {
    for (const auto& placement : placements.TakeSnapshots()) AddPlacement(*placement, page);
  };
  // On a short-lived thread. Otherwise each HTTP thread that served a reload would keep the stack pages it touched.
  const std::function<void()> reload = [&] { std::async(std::launch::async, &Backend::Reload, &backend).get(); };
  Routes routes([&] { return backend.TakeSnapshot(); }, options.enable_lifecycle ? reload : nullptr, add_placements);
  const auto handle = [&](const WebRequest& request) {
    const std::optional<WebResponse> refusal = guard.RefusalOf(request);
    return refusal ? *refusal : routes.Handle(request);
  };
  const std::unique_ptr<LineServer> agent = StartAgent(options.agent_address, placements);
  const HttpServer server(options.listen_address, handle, limits);
  const std::string host = ParseAddress(options.listen_address)->host;
  spdlog::info("Foresail {} is listening on http://{}:{}", FORESAIL_VERSION, host.empty() ? "0.0.0.0" : host,
               server.port());
  if (options.storage_path.empty())
    spdlog::info("without --storage.path, a restart reads the history and trains the models again");

  while (Await({SIGHUP, kStopSignal}) == SIGHUP) {
    try {
      backend.Reload();
    } catch (const InputError&) {
      // The backend has logged it, and runs on.
    }
  }
  backend.Stop();
  return 0;
}

}  // namespace

Command ServeCommand() {
  const auto options = std::make_shared<ServeOptions>();
  return {
      .name = "serve",
      .summary = "Forecast each rule's load, and export the replicas that it calls for",
      .example = "foresail serve --config.file foresail.yml --storage.path /var/lib/foresail",
      .flags = {ConfigFlag(&options->config_file),
                {"--web.listen-address", "HOST:PORT", &options->listen_address,
                 "Where to serve /metrics and the status page"},
                {"--storage.path", "DIR", &options->storage_path,
                 "Keep models and checkpoints here, so that a restart goes on where it stopped"},
                {"--web.enable-lifecycle", "", &options->enable_lifecycle, "Allow POST /-/reload; SIGHUP always works"},
                {"--web.basic-auth-file", "FILE", &options->basic_auth_file,
                 "Ask for the USER:PASSWORD in this file, except on the probes"},
                {"--web.bearer-token-file", "FILE", &options->bearer_token_file, "Or for the token in this one"},
                {"--web.max-connections", "N", &options->max_connections, "More connections than this wait their turn"},
                {"--web.max-requests", "N", &options->max_requests, "More requests than this at once are refused"},
                {"--haproxy.agent-address", "HOST:PORT", &options->agent_address,
                 "Tell HAProxy's agent checks the weights of placements here"},
                {"--shard", "I", &options->shard, "Take only this share of the series, counted from 0"},
                {"--total-shards", "N", &options->total_shards, "How many shares there are"},
                {"--log.level",
                 "LEVEL",
                 &options->log_level,
                 "The least that is logged",
                 false,
                 {"debug", "info", "warn", "error"}}},
      .run = [options] { return Serve(*options); }};
}

}  // namespace foresail
