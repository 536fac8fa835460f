// Runs the HPA model for the end-to-end tests: hpa_probe HPA_FILE DOWNSCALE_STABILISATION
// Each line of input is a sync, and each line of output the count that it sets. Times are Unix milliseconds.
//   NOW REPLICAS STATUS_REPLICAS CPU_REQUEST EXTERNAL POD...             with an EXTERNAL of -1 if it fails
//   POD is PENDING READY STARTED READINESS_CHANGED TIME WINDOW USAGE     with a USAGE of -1 if there is no sample

#include <iostream>
#include <sstream>

#include "kubernetes/read/autoscalers.h"
#include "scaling/hpa/controller.h"

namespace foresail {
namespace {

template <typename Number>
Number Next(std::istream& in) {
  Number number{};
  in >> number;
  return number;
}

Duration NextSpan(std::istream& in) { return Duration{Next<std::int64_t>(in)}; }

PodGroup NextPod(std::istream& in) {
  PodGroup pod{1, Next<bool>(in), Next<bool>(in), Timestamp{NextSpan(in)}, Timestamp{NextSpan(in)}};
  PodGroup::Sample sample{Timestamp{NextSpan(in)}, NextSpan(in), Next<std::int64_t>(in)};
  sample.value = sample.cpu;
  if (sample.cpu >= 0) pod.sample = sample;
  return pod;
}

int Sync(HpaController& controller, std::istream& in) {
  ClusterView view{.now = Timestamp{NextSpan(in)},
                   .replicas = Next<int>(in),
                   .status_replicas = Next<int>(in),
                   .cpu_request = Next<std::int64_t>(in)};
  if (const auto external = Next<double>(in); external >= 0) view.external = external;
  std::vector<PodGroup> pods;
  for (PodGroup pod = NextPod(in); in; pod = NextPod(in)) pods.push_back(pod);
  view.pods = pods;
  return controller.Sync(view);
}

// The test supplies each metric's value itself.
HpaSpec ReadSpec(const char* file) {
  using enum HpaMetric::Kind;
  const Autoscaler hpa = ReadAutoscalers(file, "default").autoscalers.front();
  HpaSpec spec{hpa.min, hpa.max, {}, hpa.behavior};
  for (const ScaledMetric& metric : hpa.metrics) {
    const HpaMetric::Kind of_pods = std::holds_alternative<ResourceUsage>(metric.source) ? kCpu : kPods;
    const HpaMetric::Kind external = metric.goal == ScaledMetric::Goal::kValue ? kValue : kAverageValue;
    spec.metrics.push_back({metric.NeedsPods() ? of_pods : external, metric.target});
  }
  return spec;
}

}  // namespace
}  // namespace foresail

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  foresail::HpaController controller(foresail::ReadSpec(argv[1]),
                                     {.downscale_stabilisation = foresail::ParseDuration(argv[2])});
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream fields(line);
    std::cout << foresail::Sync(controller, fields) << '\n';
  }
}
