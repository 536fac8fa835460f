#include "exporter/agent/haproxy_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "exporter/agent/reply.h"
#include "io/address.h"

namespace foresail {
namespace {

using placement::RequestClass;

constexpr std::string_view kClassHeader = "X-Foresail-Class";
constexpr std::string_view kServiceHeader = "X-Foresail-Service";
constexpr int kMetricsConnections = 10;

constexpr std::string_view kPreamble = R"(# Written by `foresail generate haproxy` for the group {0}.
# The weights come from `foresail serve --haproxy.agent-address :{1}`.
global
  # With room for the inner hops, which a full entry must not block.
  maxconn {2}

defaults
  mode http
  option redispatch
  option abortonclose
  # By default no more could wait to be accepted than an entry admits.
  backlog {3}
  timeout connect 2s
  timeout http-request 10s
  timeout client {4}ms
  timeout server {4}ms)";

std::string HostOf(std::string_view address) { return ParseAddress(address)->host; }
std::string Reachable(const std::string& listener) {
  return HostOf(listener).empty() ? "127.0.0.1" + listener : listener;
}
int PortOf(std::string_view address) { return ParseAddress(address)->port; }
bool IsNamed(std::string_view address) { return HostOf(address).find_first_not_of("0123456789.") != std::string::npos; }

// Names, paths and addresses were held to plain characters when they were read, so none needs quoting.
class HaproxyWriter {
 public:
  explicit HaproxyWriter(const PlacementConfig& config)
      : config_(config), routing_(*config.routing), classes_(config.problem.classes) {
    for (std::size_t c = 0; c < classes_.size(); ++c) lowest_first_.push_back(c);
    std::stable_sort(lowest_first_.begin(), lowest_first_.end(),
                     [&](auto a, auto b) { return HeadStart(a) < HeadStart(b); });
  }

  std::string Write() && {
    Preamble();
    for (const EntryPoint& entry : routing_.entries) Entry(entry);
    for (const RequestClass& request : classes_) Class(request);
    Queue();
    Services();
    for (const RequestClass& request : classes_) {
      for (const placement::Stage& stage : request.chain) Route(request, stage.service);
    }
    Line("\nfrontend metrics\n  bind {}\n  maxconn {}", routing_.metrics, kMetricsConnections);
    Line("  http-request use-service prometheus-exporter if {{ path /metrics }}");
    return std::move(text_);
  }

  void Warn(std::vector<std::string>& warnings) const {
    for (std::size_t c = 0; c < classes_.size(); ++c) {
      const auto& [name, weight, load, chain] = classes_[c];
      if (c != DefaultClass() && routing_.classes[c].paths.empty()) {
        warnings.push_back(fmt::format("class {} has no `paths`, so no request from an entry will be in it", name));
      }
      if (std::count_if(chain.begin(), chain.end(), [](const auto& stage) { return stage.after.empty(); }) > 1) {
        warnings.push_back(
            fmt::format("class {} has several first stages, and the entries send its requests only to {}", name,
                        chain.front().service));
      }
    }
  }

 private:
  template <typename... Args>
  void Line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  Duration HeadStart(std::size_t request_class) const { return routing_.classes[request_class].head_start; }
  Duration LongestWait() const { return routing_.timeout + HeadStart(lowest_first_.back()); }
  std::size_t DefaultClass() const { return lowest_first_.front(); }

  // With twice the places that there are, a class that waits for its turn always has requests in the shared queue.
  int MostPerClass() const { return 2 * routing_.max_requests; }

  void Preamble() {
    std::size_t stages = 0;
    for (const RequestClass& request : classes_) stages = std::max(stages, request.chain.size());
    const std::size_t connections = routing_.entries.size() * routing_.max_connections +
                                    classes_.size() * MostPerClass() + 2 * stages * routing_.max_requests +
                                    kMetricsConnections;
    Line(kPreamble, config_.group, PortOf(routing_.agent), connections, std::max(4096, routing_.max_connections),
         routing_.timeout.count());
    if (std::any_of(routing_.addresses.begin(), routing_.addresses.end(), IsNamed)) {
      Line("\nresolvers system\n  parse-resolv-conf");
    }
  }

  void Entry(const EntryPoint& entry) {
    Line("\nfrontend entry:{}\n  bind {}\n  maxconn {}\n  option forwardfor", entry.name, entry.address,
         routing_.max_connections);
    Line("  option http-buffer-request");  // So that a slow client holds no place while it sends a small body.
    std::vector<std::pair<std::string_view, std::string_view>> paths;
    for (std::size_t c = 0; c < classes_.size(); ++c) {
      for (const std::string& path : routing_.classes[c].paths) paths.emplace_back(path, classes_[c].name);
    }
    std::sort(paths.rbegin(), paths.rend());  // So a path comes before those that it begins with.
    for (const auto& [path, name] : paths) Line("  use_backend class:{} if {{ path_beg {} }}", name, path);
    Line("  default_backend class:{}", classes_[DefaultClass()].name);
  }

  // A class's flood waits, and times out, in a queue of its own. Were the shared queue as long as its timeout, the
  // lowest class would always expire just before its turn.
  void Class(const RequestClass& request) {
    Line("\nbackend class:{}\n  timeout queue {}ms", request.name, routing_.timeout.count());
    Line("  timeout server {}ms", (LongestWait() + 2 * routing_.timeout).count());
    Line("  http-request set-header {} {}", kClassHeader, request.name);
    Line("  http-request set-header {} {}", kServiceHeader, request.chain.front().service);
    Line("  option http-server-close\n  server queue {} maxconn {}", Reachable(routing_.queue), MostPerClass());
  }

  void Queue() {
    Line("\n# The head of each class's queue. A request is overtaken only by those that come within their head start.");
    Line("listen queue\n  bind {}\n  timeout queue {}ms", routing_.queue, LongestWait().count());
    for (std::size_t c = 0; c < classes_.size(); ++c) {
      Line("  http-request set-priority-offset int({}) if {{ req.hdr({}) -m str {} }}", -HeadStart(c).count(),
           kClassHeader, classes_[c].name);
    }
    Line("  option http-server-close\n  server services {} maxconn {}", Reachable(routing_.services),
         routing_.max_requests);
  }

  void Services() {
    Line("\n# Services call one another here, past the queue. They name the next in {}, and pass on {}.",
         kServiceHeader, kClassHeader);
    Line("frontend services\n  bind {}", routing_.services);
    const auto use = [&](const RequestClass& request, const std::string& service, const std::string& condition) {
      Line("  use_backend route:{0}:{1} if {{ req.hdr({2}) -m str {1} }}{3}", request.name, service, kServiceHeader,
           condition);
    };
    for (const RequestClass& request : classes_) {
      const std::string is_class = fmt::format(" {{ req.hdr({}) -m str {} }}", kClassHeader, request.name);
      for (const placement::Stage& stage : request.chain) use(request, stage.service, is_class);
    }
    Line("  # Any other call goes with the lowest class that has its service.");
    std::set<std::string_view> covered;
    for (const std::size_t c : lowest_first_) {
      for (const placement::Stage& stage : classes_[c].chain) {
        if (covered.insert(stage.service).second) use(classes_[c], stage.service, "");
      }
    }
  }

  // A spare is the same instance with no agent. The spares take over if, without Foresail, all that have weight fail.
  void Route(const RequestClass& request, const std::string& service) {
    Line("\nbackend route:{}:{}\n  balance roundrobin\n  option allbackups", request.name, service);
    if (!routing_.health_path.empty()) Line("  option httpchk GET {}", routing_.health_path);
    Line("  http-request del-header {}", kServiceHeader);
    for (std::size_t i = 0; i < routing_.addresses.size(); ++i) {
      const placement::Instance& instance = config_.problem.instances[i];
      if (instance.service != service) continue;
      const std::string address =
          routing_.addresses[i] +
          (IsNamed(routing_.addresses[i]) ? " resolvers system resolve-prefer ipv4 init-addr last,libc,none" : "");
      Line(
          R"(  server {} {} check inter 1s weight {} agent-check agent-inter 1s agent-addr {} agent-port {} agent-send "{}\n")",
          instance.name, address, kInitialWeight, HostOf(routing_.agent), PortOf(routing_.agent),
          AgentRequest(config_.group, request.name, instance.name));
      Line("  server {0}:spare {1} backup track {0}", instance.name, address);
    }
  }

  const PlacementConfig& config_;
  const Routing& routing_;
  const std::vector<RequestClass>& classes_;
  std::vector<std::size_t> lowest_first_;
  std::string text_;
};

}  // namespace

std::string HaproxyConfig(const PlacementConfig& config, std::vector<std::string>& warnings) {
  HaproxyWriter writer(config);
  writer.Warn(warnings);
  return std::move(writer).Write();
}

}  // namespace foresail
