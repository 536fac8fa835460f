#include "bench/faults/fake_prometheus.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "bench/faults/dice.h"
#include "remote_read/arrivals.h"
#include "remote_read/evaluator.h"

namespace foresail::faults {
namespace {

using namespace std::chrono_literals;
using enum Kind;

constexpr Duration kLookback = 5min;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr double kStaleMarker = std::bit_cast<double>(kStaleMarkerBits);

// What one scrape finds of each pod, whose counter stands at `total`.
void Scrape(const Schedule& schedule, Timestamp now, double total, Dice& dice, App& app) {
  const auto find = [&](Kind kind) { return schedule.Find(kind, app.rule, now); };
  if (find(kScrapeGap)) return;
  for (std::vector<Sample>& pod : app.pods) {
    const bool is_unlucky = &pod == &app.pods.back();
    if (const Fault* unscraped = is_unlucky ? find(kUnscrapedPod) : nullptr) {
      // Samples that are pushed end without a marker.
      if (now < unscraped->from + kTick && dice.OneIn(2)) pod.push_back({now, kStaleMarker});
    } else if (find(kWildSamples) && dice.OneIn(2)) {
      pod.push_back({now, dice.Pick(std::array{double{kGap}, kInfinity, -kInfinity, -1.0, kStaleMarker})});
    } else {
      pod.push_back(
          {now, is_unlucky && find(kFalseReset) ? total - app.true_load.back().value / 2 * Seconds(kTick) - 1 : total});
    }
  }
}

// The load jumps between levels that last some minutes, so that there is often a reason to scale down. None is over
// five times another, so every real rise is to be followed at once.
App GenerateApp(const Schedule& schedule, Rule rule, int index) {
  Dice dice(schedule.seed * 100 + static_cast<std::uint64_t>(rule * 10 + index));
  App app{.rule = rule, .labels = {{"app", std::to_string(index)}}};
  const Timestamp first =
      schedule.start - (rule == kLearner && schedule.learner_trains ? 11h : 2h) - dice.Between(0s, kTick);
  Timestamp next_change = first;
  double total = 1e8;
  for (Timestamp now = first; now <= schedule.end(); now += kTick) {
    if (now >= next_change && now < schedule.calm()) {
      app.true_load.push_back({now - kTick, static_cast<double>(dice.Between(9, 44) * 10 + 5)});
      next_change = now + dice.Between(2min, 20min);
    }
    const bool resets = schedule.Find(kCounterReset, rule, now) && dice.OneIn(4);
    total = resets ? 0 : total + app.true_load.back().value / 2 * Seconds(kTick);
    Scrape(schedule, now, total, dice, app);
  }
  app.replicas.push_back({schedule.start - kTick, static_cast<double>(dice.Between(2, 40))});
  return app;
}

std::vector<Sample> Between(const std::vector<Sample>& samples, Timestamp first, Timestamp last) {
  const auto begin =
      std::partition_point(samples.begin(), samples.end(), [&](const Sample& s) { return s.time < first; });
  return {begin, std::partition_point(begin, samples.end(), [&](const Sample& s) { return s.time <= last; })};
}

}  // namespace

void ScrapeGauges(Timestamp now, App& app) {
  const double replicas = app.replicas.back().value;
  app.replicas.push_back({now, replicas});
  app.signal.push_back({now, std::pow(Between(app.true_load, {}, now).back().value / replicas / kTrueCapacity, 4)});
}

FakePrometheus::FakePrometheus(const Schedule& schedule, const Timestamp& now, Hooks hooks)
    : schedule_(schedule),
      now_(now),
      hooks_(std::move(hooks)),
      apps_{GenerateApp(schedule, kBystander, 0), GenerateApp(schedule, kLearner, 0), GenerateApp(schedule, kPlain, 0),
            GenerateApp(schedule, kPlain, 1)} {}

const FakePrometheus::Expr& FakePrometheus::Parse(const std::string& text) {
  if (const auto known = exprs_.find(text); known != exprs_.end()) return known->second;
  const auto is_named = [&](Rule rule) { return text.find(kRuleNames[rule]) != std::string::npos; };
  Gauge gauge = text.ends_with("_signal") ? &App::signal : nullptr;
  if (text.ends_with("_replicas")) gauge = &App::replicas;
  return exprs_[text] = {*ParseLocalExpr(Tokenize(text)), *std::find_if(kRules.begin(), kRules.end(), is_named), gauge};
}

const Fault* FakePrometheus::Find(Kind kind, const Reply& reply) const {
  return schedule_.Find(kind, reply.rule, reply.asked, reply.reads);
}

void FakePrometheus::FailIfDue(const Reply& reply) const {
  if (Find(kOutage, reply)) throw ReadError(ReadError::Kind::kUnreachable, "the server is down");
  if (Find(kRejection, reply)) throw ReadError(ReadError::Kind::kRejected, "the query has no answer", true);
}

std::vector<GridSeries> FakePrometheus::Read(const Query& query, const std::stop_token& /*stop*/) {
  const Expr& expr = Parse(query.expr);
  const Reads live = expr.gauge ? Reads::kCurrent : Reads::kLiveLoad;
  Reply reply{.rule = expr.rule,
              .reads = query.grid.step < kTick ? live : Reads::kHistory,
              .asked = now_,
              .instant = evaluated_[expr.rule],
              .lag = evaluated_[expr.rule] - query.grid.start};
  if (const Fault* slow = Find(kSlowReply, reply)) hooks_.wait(std::min(slow->amount, slow->to - now_));
  Evaluator evaluator(expr.parsed, {}, kLookback, query.grid, query.max_series, query.count_terms);
  Select(reply, expr.gauge, Sampler(expr.parsed, {}, kLookback, query.grid).first(), query.grid.Last(),
         std::bind_front(&Evaluator::Add, &evaluator));
  reply.series = std::move(evaluator).Finish().Series();
  for (const Kind kind : {kPartialReply, kRepeatedReply, kLateSamples, kLatePod})
    reply.lies = reply.lies || Find(kind, reply);
  // The referee needs neither the past of the replicas, nor the look back that follows a first live read.
  const bool looks_back = reply.reads == Reads::kLiveLoad && !query.count_terms;
  const bool is_current = expr.gauge == &App::replicas && reply.reads == Reads::kCurrent;
  if (expr.gauge ? is_current : !looks_back) hooks_.witness(reply);
  FailIfDue(reply);
  return reply.series;
}

std::vector<Arrivals> FakePrometheus::ReadArrivals(const ArrivalsQuery& query, const std::stop_token& /*stop*/) {
  const Rule rule = Parse(query.feed.matchers.front().value()).rule;
  const Reply reply{.rule = rule, .reads = Reads::kLiveLoad, .asked = now_, .instant = evaluated_[rule] = query.now};
  if (Find(kOutage, reply)) hooks_.witness(reply);  // The load will not be asked for.
  FailIfDue(reply);
  ArrivalsTally tally(query, kLookback);
  Select(reply, nullptr, tally.first(), query.now, std::bind_front(&ArrivalsTally::Add, &tally));
  return std::move(tally).Finish();
}

void FakePrometheus::Select(const Reply& reply, Gauge gauge, Timestamp first, Timestamp last,
                            const std::function<void(const Labels&, std::vector<Sample>&)>& take) const {
  if (Find(kOutage, reply) || Find(kRejection, reply) || Find(kEmptyReply, reply)) return;
  const auto arrived_by = [&](Kind lateness) {
    const Fault* late = Find(lateness, reply);
    return late ? std::max(late->from, reply.asked - late->amount) : reply.asked;
  };
  last = std::min(last, arrived_by(kLateSamples));
  if (const Fault* cached = Find(kRepeatedReply, reply)) last = std::min(last, cached->from);
  const auto send = [&](const App& app, const std::vector<Sample>& stored, Timestamp until) {
    std::vector<Sample> samples = Between(stored, first, until);
    if (Find(kRepeatedSamples, reply)) {
      const std::vector<Sample> again = samples;
      samples.insert(samples.end(), again.begin(), again.end());
    }
    ClipAndOrder(samples, first, until);
    take(app.labels, samples);
  };
  for (const App& app : apps_) {
    if (app.rule != reply.rule || (Find(kMissingApp, reply) && app.labels.Get("app") == "0")) continue;
    send(app, gauge ? app.*gauge : app.pods[0], last);
    if (!gauge && !Find(kPartialReply, reply)) send(app, app.pods[1], std::min(last, arrived_by(kLatePod)));
  }
}

}  // namespace foresail::faults
