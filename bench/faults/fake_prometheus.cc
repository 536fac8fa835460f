#include "bench/faults/fake_prometheus.h"

#include <algorithm>
#include <limits>

#include "bench/faults/dice.h"
#include "remote_read/evaluator.h"

namespace foresail::faults {
namespace {

using namespace std::chrono_literals;
using enum Kind;

constexpr Duration kLookback = 5min;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The load jumps between levels that last some minutes, so that there is often a reason to scale down.
App GenerateApp(const Schedule& schedule, Rule rule, int index) {
  Dice dice(schedule.seed * 100 + static_cast<std::uint64_t>(rule * 10 + index));
  App app{.rule = rule, .labels = {{"app", std::to_string(index)}}};
  const Timestamp first =
      schedule.start - (rule == kLearner && schedule.learner_trains ? 11h : 2h) - dice.Between(0s, kTick);
  Timestamp next_change = first;
  double total = 0;
  for (Timestamp now = first; now <= schedule.end(); now += kTick) {
    if (now >= next_change && now < schedule.calm()) {
      app.final_load = static_cast<double>(dice.Between(0, 44) * 10 + 5);
      next_change = now + dice.Between(2min, 20min);
    }
    total = schedule.Find(kCounterReset, rule, now) && dice.OneIn(4) ? 0 : total + app.final_load / 2 * Seconds(kTick);
    if (schedule.Find(kScrapeGap, rule, now)) continue;
    for (std::vector<Sample>& pod : app.pods) {
      const bool wild = schedule.Find(kWildSamples, rule, now) && dice.OneIn(2);
      const std::array wild_values{double{kGap}, kInfinity, -kInfinity, -1.0, std::bit_cast<double>(kStaleMarkerBits)};
      pod.push_back({now, wild ? dice.Pick(wild_values) : total});
    }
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

FakePrometheus::FakePrometheus(const Schedule& schedule, const Timestamp& now, Hooks hooks)
    : schedule_(schedule),
      now_(now),
      hooks_(std::move(hooks)),
      apps_{GenerateApp(schedule, kBystander, 0), GenerateApp(schedule, kLearner, 0), GenerateApp(schedule, kPlain, 0),
            GenerateApp(schedule, kPlain, 1)} {}

const FakePrometheus::Expr& FakePrometheus::Parse(const std::string& text) {
  if (const auto known = exprs_.find(text); known != exprs_.end()) return known->second;
  const auto is_named = [&](Rule rule) { return text.find(kRuleNames[rule]) != std::string::npos; };
  return exprs_[text] = {*ParseLocalExpr(Tokenize(text)), *std::find_if(kRules.begin(), kRules.end(), is_named),
                         text.ends_with("_replicas")};
}

std::vector<GridSeries> FakePrometheus::Read(const Query& query, const std::stop_token& /*stop*/) {
  const Expr& expr = Parse(query.expr);
  const Reads load = query.grid.count == 1 ? Reads::kLiveLoad : Reads::kHistory;
  Reply reply{
      .rule = expr.rule, .reads = expr.is_current ? Reads::kCurrent : load, .asked = now_, .instant = query.grid.start};
  const auto find = [&](Kind kind) { return schedule_.Find(kind, reply.rule, reply.asked, reply.reads); };
  if (const Fault* slow = find(kSlowReply)) hooks_.wait(std::min(slow->amount, slow->to - now_));
  if (!find(kOutage) && !find(kRejection) && !find(kEmptyReply)) reply.series = Compute(expr.parsed, query, reply);
  hooks_.witness(reply);
  if (find(kOutage)) throw ReadError(ReadError::Kind::kUnreachable, "the server is down");
  if (find(kRejection)) throw ReadError(ReadError::Kind::kRejected, "the query has no answer", true);
  return reply.series;
}

std::vector<GridSeries> FakePrometheus::Compute(const LocalExpr& expr, const Query& query, Reply& reply) const {
  const auto find = [&](Kind kind) { return schedule_.Find(kind, reply.rule, reply.asked, reply.reads); };
  const Timestamp first = query.grid.start - Reach(expr, {}, kLookback);
  Timestamp last = std::min(query.grid.Last(), reply.asked);
  if (const Fault* late = find(kLateSamples)) last = std::min(last, reply.asked - late->amount);
  if (const Fault* cached = find(kRepeatedReply)) last = std::min(last, cached->from);
  reply.lies = find(kLateSamples) || find(kRepeatedReply) || find(kMissingPod);

  Evaluator evaluator(expr, {}, kLookback, query.grid, query.max_series);
  const auto add = [&](const App& app, const std::vector<Sample>& stored) {
    std::vector<Sample> samples = Between(stored, first, last);
    if (find(kRepeatedSamples)) {
      const std::vector<Sample> again = samples;
      samples.insert(samples.end(), again.begin(), again.end());
    }
    ClipAndOrder(samples, first, query.grid.Last());
    evaluator.Add(app.labels, samples);
  };
  for (const App& app : apps_) {
    if (app.rule != reply.rule || (find(kMissingApp) && app.labels.Get("app") == "0")) continue;
    add(app, reply.reads == Reads::kCurrent ? app.replicas : app.pods[0]);
    if (reply.reads != Reads::kCurrent && !find(kMissingPod)) add(app, app.pods[1]);
  }
  return std::move(evaluator).Finish().Series();
}

}  // namespace foresail::faults
