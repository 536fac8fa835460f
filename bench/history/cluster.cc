// Fills a Prometheus data folder with a generated cluster, as cAdvisor and kube-state-metrics would have seen it. It
// ends now.

#include <fmt/format.h>

#include <cmath>
#include <iostream>
#include <numbers>

#include "bench/history/tsdb_block.h"
#include "series/random.h"
#include "simulation/replay/trial.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kDay = 24h;
constexpr Duration kScrape = 1min;
constexpr double kCoresPerRequest = 0.01;

constexpr std::string_view kUsage = "Usage: generate_cluster FOLDER WORKLOADS DAYS\n";

double Rise(double x) { return 1 / (1 + std::exp(-x)); }
double Wave(double hour) { return 1 + 0.45 * std::sin(2 * std::numbers::pi * (hour - 9) / 24); }
double OfficeHours(double hour) { return 0.2 + 1.8 * Rise(40 * (hour - 8)) * Rise(3 * (17.5 - hour)); }
double Mealtimes(double hour) {
  const auto meal = [&](double start) { return Rise(60 * (hour - start)) * Rise(6 * (start + 1.5 - hour)); };
  return 0.5 + 1.3 * meal(7.5) + 2.2 * meal(12) + 1.8 * meal(18.5);
}

struct Kind {
  const char* name_space;
  const char* name;
  double (*shape)(double hour);
  double usual_replicas;  // That the load would keep always busy.
  double request;
  Duration startup;
  int percent;  // 0 for a fixed count of `min`.
  int min;
  int max;
  bool has_latency;
};

constexpr std::array kKinds{Kind{"store", "web", Wave, 6, 1, 1min, 50, 3, 60, true},
                            Kind{"store", "orders", Mealtimes, 4, 1, 4min, 70, 2, 40, true},
                            Kind{"store", "search", Wave, 3, 2, 90s, 60, 8, 30, false},
                            Kind{"office", "wiki", OfficeHours, 3, 2, 1min, 0, 10, 10, false},
                            Kind{"office", "login", Wave, 1, 0.25, 20s, 70, 2, 6, false}};

using Day = std::map<Labels, std::vector<Sample>>;

// Where today's samples of a pod go, in the order of a scrape. Finding each by its labels would take most of the time.
using Slots = std::vector<std::vector<Sample>*>;

class GeneratedWorkload {
 public:
  GeneratedWorkload(int number, Timestamp start, Timestamp end)
      : kind_(kKinds[number % kKinds.size()]),
        name_space_(number < std::ssize(kKinds) ? kind_.name_space
                                                : fmt::format("{}{}", kind_.name_space, number / kKinds.size())),
        course_{.start = start, .model = {.capacity = kind_.request, .startup = kind_.startup}} {
    Random random(number);
    double drift = 0;
    for (Timestamp time = start; time < end; time += kScrape) {
      drift = 0.98 * drift + random.Between(-0.015, 0.015);
      const double hour = std::fmod(UnixSeconds(time) / 3600, 24);
      const double busy = kind_.usual_replicas * kind_.shape(hour) * (1 + drift + random.Between(-0.02, 0.02));
      course_.load.insert(course_.load.end(), kScrape / kTick, busy * kind_.request);
    }
    course_.seen = course_.load;
    HpaSpec spec{kind_.min, kind_.max};
    if (kind_.percent > 0) spec.metrics = {{HpaMetric::Kind::kCpu, 1.0 * kind_.percent}};
    trial_ = StartHpa(course_, spec);
  }

  void RunUntil(Timestamp end, Day& day) {
    for (Pod& pod : pods_) pod.slots.clear();
    while (!trial_->done() && trial_->now() < end) {
      const Timestamp now = trial_->now();
      const Served served = trial_->Tick({});
      Reconcile(now, day);
      for (Pod& pod : std::span(pods_).first(trial_->pods().ready())) Work(served.utilisation, pod);
      if (now.time_since_epoch() % kScrape == 0s) Scrape(now, day);
    }
  }

 private:
  struct Pod {
    std::string name;
    Timestamp created;
    double cpu_seconds = 0;
    double request_seconds = 0;
    Slots slots;
  };

  void Reconcile(Timestamp now, Day& day) {
    const Timestamp created = pods_.empty() ? now - kind_.startup : now;
    while (std::ssize(pods_) < trial_->pods().replicas())
      pods_.push_back({fmt::format("{}-{:05x}", replica_set_, ++pods_made_), created});
    for (; std::ssize(pods_) > trial_->pods().replicas(); pods_.pop_back())
      ScrapePod(pods_.back(), now, day, [](double) { return std::bit_cast<double>(kStaleMarkerBits); });
  }

  void Work(double utilisation, Pod& pod) const {
    constexpr double kServiceTime = 0.04;
    const double cpu_seconds = std::min(utilisation, 1.0) * kind_.request * Seconds(kTick);
    pod.cpu_seconds += cpu_seconds;
    pod.request_seconds += cpu_seconds / kCoresPerRequest * kServiceTime / std::max(1 - std::pow(utilisation, 4), 0.03);
  }

  std::vector<Sample>& Find(Day& day, const std::string& metric, Labels labels) const {
    labels.Set(kMetricNameLabel, metric);
    labels.Set("namespace", name_space_);
    return day[labels];
  }

  void ScrapePod(Pod& pod, Timestamp now, Day& day, double (*as_stored)(double)) const {
    std::size_t next = 0;
    const auto add = [&](const char* metric, std::initializer_list<std::pair<const char*, std::string_view>> more,
                         double value) {
      if (next == pod.slots.size()) {
        Labels labels{{"pod", pod.name}};
        for (const auto& [name, text] : more) labels.Set(name, std::string(text));
        pod.slots.push_back(&Find(day, metric, labels));
      }
      pod.slots[next++]->push_back({now, as_stored(value)});
    };
    const Timestamp ready_at = pod.created + kind_.startup;
    add("kube_pod_created", {}, UnixSeconds(pod.created));
    add("kube_pod_owner", {{"owner_kind", "ReplicaSet"}, {"owner_name", replica_set_}}, 1);
    add("kube_pod_status_ready", {{"condition", "true"}}, ready_at <= now ? 1 : 0);
    add("kube_pod_container_resource_requests", {{"container", "app"}, {"resource", "cpu"}}, kind_.request);
    add("container_cpu_usage_seconds_total", {{"container", "app"}}, std::round(100 * pod.cpu_seconds) / 100);
    if (ready_at > now) return;
    add("kube_pod_status_ready_time", {}, UnixSeconds(ready_at));
    if (!kind_.has_latency) return;
    add("http_request_duration_seconds_count", {}, std::round(pod.cpu_seconds / kCoresPerRequest));
    add("http_request_duration_seconds_sum", {}, std::round(pod.request_seconds));
  }

  void Scrape(Timestamp now, Day& day) {
    for (Pod& pod : pods_) ScrapePod(pod, now, day, [](double value) { return value; });
    Find(day, "kube_deployment_spec_replicas", {{"deployment", kind_.name}})
        .push_back({now, 1.0 * trial_->pods().replicas()});
    Find(day, "kube_deployment_status_replicas_ready", {{"deployment", kind_.name}})
        .push_back({now, 1.0 * trial_->pods().ready()});
    if (kind_.percent == 0) return;
    const auto add = [&](const std::string& metric, Labels labels, int value) {
      labels.Set("horizontalpodautoscaler", kind_.name);
      Find(day, "kube_horizontalpodautoscaler_" + metric, std::move(labels)).push_back({now, 1.0 * value});
    };
    add("info", {{"scaletargetref_kind", "Deployment"}, {"scaletargetref_name", kind_.name}}, 1);
    add("spec_min_replicas", {}, kind_.min);
    add("spec_max_replicas", {}, kind_.max);
    add("spec_target_metric", {{"metric_name", "cpu"}, {"metric_target_type", "utilization"}}, kind_.percent);
  }

  const Kind& kind_;
  std::string name_space_;
  std::string replica_set_ = fmt::format("{}-7d4b9c", kind_.name);
  Course course_;
  std::optional<Trial> trial_;  // It points at the course.
  std::vector<Pod> pods_;       // The oldest first.
  int pods_made_ = 0;
};

void Generate(const std::filesystem::path& folder, int count, int days) {
  const Timestamp end = std::chrono::floor<std::chrono::minutes>(WallClock());
  const Timestamp start = end - days * kDay;
  std::deque<GeneratedWorkload> workloads;
  for (int number = 0; number < count; ++number) workloads.emplace_back(number, start, end);
  for (int number = 0; number < days; ++number) {
    const Timestamp from = start + number * kDay;
    Day day;
    for (GeneratedWorkload& workload : workloads) workload.RunUntil(from + kDay, day);
    TsdbBlock block;
    for (const auto& [labels, samples] : day) block.Add(labels, samples);
    block.Write(folder, number + 1, from, from + kDay);
  }
}

}  // namespace
}  // namespace foresail

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::cerr << foresail::kUsage;
    return 2;
  }
  foresail::Generate(argv[1], std::stoi(argv[2]), std::stoi(argv[3]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
