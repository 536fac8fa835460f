#include "rules/config/routing.h"

#include <re2/re2.h>

#include <set>

#include "io/address.h"
#include "rules/config/names.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostEntries = 16;
constexpr std::size_t kMostPaths = 100;
constexpr Duration kLongestHeadStart = 8min;  // HAProxy's offsets end soon after.

enum class Use { kListen, kConnect };

std::string ReadAddress(const YamlValue& value, Use use) {
  const std::optional<Address> address = ParseAddress(value.Text());
  if (address && address->port > 0 && !address->host.starts_with('[') &&
      (use == Use::kListen || !address->host.empty())) {
    return value.Text();
  }
  value.Refuse(fmt::format("{} cannot be {}; write a host name or IPv4 address and a port, such as 10.0.0.5:8080",
                           value.key(), QuotePromql(value.Text())));
}

std::string ParsePath(const YamlValue& value) {
  static const RE2 plain(R"(/[\w.~/%:@+,=-]{0,255})");
  if (RE2::FullMatch(value.Text(), plain)) return value.Text();
  value.Refuse(fmt::format("{} cannot be a path; write one such as /checkout, in letters, digits and _.~/%:@+,=-",
                           QuotePromql(value.Text())));
}

// By default a class is a second ahead of the next lighter one.
Duration DefaultHeadStart(const placement::Problem& problem, double weight) {
  std::set<double> lighter;
  for (const placement::RequestClass& other : problem.classes) {
    if (other.weight < weight) lighter.insert(other.weight);
  }
  return std::ssize(lighter) * 1s;
}

std::vector<ClassRouting> ParseClasses(const YamlValue& list, const placement::Problem& problem) {
  std::vector<ClassRouting> classes;
  std::set<std::string> taken;
  for (const YamlValue& item : list.Items()) {
    const double weight = problem.classes[classes.size()].weight;
    ClassRouting& routing = classes.emplace_back();
    const auto head_start = item.Find("head_start");
    routing.head_start = head_start ? head_start->Span(0s, kLongestHeadStart) : DefaultHeadStart(problem, weight);
    const auto paths = item.Find("paths");
    for (const YamlValue& path : paths ? paths->OneOrMore(kMostPaths) : std::vector<YamlValue>{}) {
      const std::string& text = routing.paths.emplace_back(ParsePath(path));
      if (!taken.insert(text).second) path.Refuse(fmt::format("the path {} is given twice; remove one", text));
    }
  }
  return classes;
}

void ParseListeners(const YamlValue& section, Routing& routing) {
  if (const auto services = section.Find("services")) routing.services = ReadAddress(*services, Use::kListen);
  if (const auto queue = section.Find("queue")) routing.queue = ReadAddress(*queue, Use::kListen);
  if (const auto metrics = section.Find("metrics")) routing.metrics = ReadAddress(*metrics, Use::kListen);
  // HAProxy would share a port between two listeners without a word.
  std::set<std::uint16_t> taken;
  const auto take = [&](const std::string& address, const YamlValue& place) {
    const std::uint16_t port = ParseAddress(address)->port;
    if (taken.insert(port).second) return;
    place.Refuse(
        fmt::format("port {} is used twice; give each entry, `services` ({}), `queue` ({}) and `metrics` ({}) its own",
                    port, routing.services, routing.queue, routing.metrics));
  };
  for (const std::string& address : {routing.services, routing.queue, routing.metrics}) take(address, section);
  const YamlValue entries = section.Require("entries", "{desktop: ':8081', mobile: ':8082'}");
  for (const YamlValue& entry : entries.Entries()) {
    routing.entries.push_back({CheckPlainName(entry.key(), entry), ReadAddress(entry, Use::kListen)});
    take(routing.entries.back().address, entry);
  }
  if (routing.entries.empty() || routing.entries.size() > kMostEntries) {
    entries.Refuse(fmt::format("entries must have from 1 to {} channels, each as `name: address`", kMostEntries));
  }
}

}  // namespace

std::optional<Routing> ParseRouting(const YamlValue& file, const placement::Problem& problem) {
  const auto section = file.Find("haproxy");
  Routing routing{.classes = ParseClasses(*file.Find("classes"), problem)};
  for (const YamlValue& item : file.Find("instances")->Items()) {
    if (!section && !item.Find("address")) continue;
    routing.addresses.push_back(ReadAddress(item.Require("address", "10.0.0.5:8080"), Use::kConnect));
  }
  if (!section) return std::nullopt;
  section->AllowKeys({"entries", "services", "queue", "metrics", "agent", "health_path", "max_requests",
                      "max_connections", "timeout"});
  ParseListeners(*section, routing);
  if (const auto agent = section->Find("agent")) routing.agent = ReadAddress(*agent, Use::kConnect);
  if (const auto path = section->Find("health_path")) routing.health_path = ParsePath(*path);
  if (const auto most = section->Find("max_requests")) routing.max_requests = most->WholeNumber(1, 100'000);
  if (const auto most = section->Find("max_connections")) routing.max_connections = most->WholeNumber(1, 100'000);
  if (const auto timeout = section->Find("timeout")) routing.timeout = timeout->Span(1s, 1h);
  return routing;
}

}  // namespace foresail
