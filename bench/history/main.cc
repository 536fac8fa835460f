// Fills a Prometheus data folder with the generated load of many services, in a block for each day. It covers the last
// 14 days and the next 3 hours, which serve as the live load.

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <iostream>
#include <numbers>
#include <numeric>
#include <random>

#include "bench/history/tsdb_block.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kDay = 24h;
constexpr int kDays = 14;

constexpr std::string_view kUsage = R"(Usage: generate_history FOLDER SERVICES PODS SCRAPE_INTERVAL

With 0 pods, each service has a gauge, service_load, which from now on changes every 15s. Otherwise it has so
many counters, requests_total, of pods that are replaced every day, one after another.
)";

class Service {
 public:
  Service(int number, Duration interval)
      : name_(fmt::format("service-{:05}", number)), interval_(interval), random_(number + 1) {
    std::uniform_real_distribution<double> uniform;
    random_.discard(2);  // Neighbouring seeds begin alike.
    size_ = 100 * std::pow(50, uniform(random_));
    phase_ = uniform(random_);
  }

  // A live load that stood still between evaluations would spare Foresail its forecasts. So from `now` on it is like a
  // rate over a minute that is scraped every 15 s, with the same noise as before.
  void AddGauge(Timestamp from, Timestamp to, Timestamp now, TsdbBlock& block) {
    std::vector<Sample> samples;
    Timestamp time = from;
    for (; time < std::min(to, now); time += interval_) samples.push_back({time, std::round(LoadAt(time))});
    std::array<double, 4> quarters{};
    for (std::size_t i = 0; time < to; time += 15s, ++i) {
      quarters[i % quarters.size()] = noise_(random_) - 1;
      samples.push_back({time, std::round(UsualAt(time) * (1 + std::reduce(quarters.begin(), quarters.end()) / 2))});
    }
    block.Add({{"__name__", "service_load"}, {"service", name_}}, samples);
  }

  // Each call continues the one before, by a day at most.
  void AddCounters(int pods, Timestamp from, Timestamp to, TsdbBlock& block) {
    totals_.resize(pods);
    for (int pod = 0; pod < pods; ++pod) {
      const Timestamp replaced = std::min(to, from + kDay / interval_ * pod / pods * interval_);
      const StepIndex today = StepAt(from, kDay);
      AddPod(pod, today - 1, {from, interval_, (replaced - from) / interval_}, block);
      totals_[pod] = 0;
      AddPod(pod, today, {replaced, interval_, (to - replaced) / interval_}, block);
    }
  }

 private:
  double LoadAt(Timestamp time) { return UsualAt(time) * noise_(random_); }

  double UsualAt(Timestamp time) const {
    const double turn = 2 * std::numbers::pi * (UnixSeconds(time) / Seconds(kDay) + phase_);
    return size_ * (1 + 0.5 * std::sin(turn) + 0.2 * std::sin(3 * turn));
  }

  void AddPod(int pod, StepIndex birthday, const TimeGrid& scrapes, TsdbBlock& block) {
    std::vector<Sample> samples;
    for (std::int64_t i = 0; i < scrapes.count; ++i) {
      const Timestamp time = scrapes.At(i);
      totals_[pod] += std::round(LoadAt(time) * Seconds(interval_) / static_cast<double>(totals_.size()));
      samples.push_back({time, totals_[pod]});
    }
    // Named so that the order of labels is the order of calls.
    const std::string name = fmt::format("{}-{:03}-{}", name_, pod, birthday);
    block.Add({{"__name__", "requests_total"}, {"pod", name}, {"service", name_}}, samples);
  }

  std::string name_;
  Duration interval_;
  std::minstd_rand random_;
  std::normal_distribution<double> noise_{1, 0.05};
  double size_ = 0;
  double phase_ = 0;
  std::vector<double> totals_;  // [pods]
};

void Generate(const std::filesystem::path& folder, int service_count, int pods, Duration interval) {
  std::vector<Service> services;
  services.reserve(service_count);
  for (int i = 0; i < service_count; ++i) services.emplace_back(i, interval);
  constexpr Duration kAhead = 3h;  // It stands in for the live load while a benchmark runs.
  const Timestamp end = std::chrono::floor<std::chrono::minutes>(WallClock()) + kAhead;
  Timestamp from = end - kAhead - kDays * kDay;
  for (int number = 1; from < end; ++number, from += kDay) {
    const Timestamp to = std::min(from + kDay, end);
    TsdbBlock block;
    for (Service& service : services) {
      if (pods == 0) {
        service.AddGauge(from, to, end - kAhead, block);
      } else {
        service.AddCounters(pods, from, to, block);
      }
    }
    block.Write(folder, number, from, to);
  }
}

}  // namespace
}  // namespace foresail

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 4) {
    std::cerr << foresail::kUsage;
    return 2;
  }
  foresail::Generate(arguments[0], std::stoi(arguments[1]), std::stoi(arguments[2]),
                     foresail::ParseDuration(arguments[3]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
