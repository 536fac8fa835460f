#include "bench/faults/world.h"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "bench/faults/fake_disk.h"
#include "bench/faults/referee.h"
#include "rules/live/backend.h"
#include "rules/live/live_rule.h"
#include "series/error.h"
#include "tests/support/scratch_folder.h"

namespace foresail::faults {
namespace {

using enum Kind;
using Rules = std::vector<std::shared_ptr<LiveRule>>;

constexpr int kCatchUpsPerTick = 2;  // So that faults also meet a rule that is half started.

// Unwinds whatever the process was in the middle of.
struct Crash {};

// What the bystander exported at one step.
struct Exported {
  std::optional<int> desired;
  std::optional<double> load;
  std::vector<Band> forecast;

  bool operator==(const Exported&) const = default;
};

class LendingRunner final : public Runner {
 public:
  explicit LendingRunner(Rules& rules) : rules_(rules) {}
  ~LendingRunner() override { rules_.clear(); }
  void Run(const Rules& rules) override { rules_ = rules; }

 private:
  Rules& rules_;
};

const SeriesStatus* FindSeries(const RuleSnapshot& rule, const Labels& labels) {
  const auto found = std::find_if(rule.series.begin(), rule.series.end(),
                                  [&](const SeriesStatus& series) { return series.labels == labels; });
  return found == rule.series.end() ? nullptr : &*found;
}

// A slow read lets the world tick on from within it, so rules overlap as on threads, but in one order.
class World {
 public:
  enum class Cast { kBystanderAlone, kEveryRule };

  World(const Schedule& schedule, Cast cast, bool trace) : schedule_(schedule), cast_(cast), trace_(trace) {
    for (const App& app : prometheus_->apps()) referees_.emplace_back(schedule, app);
  }

  // Throws Violation.
  void Run() {
    while (now_ < schedule_.end()) {
      try {
        Tick();
      } catch (const Crash&) {
        backend_.reset();
        busy_.clear();
        for (Referee& referee : referees_) referee.NoteRestart();
      }
    }
  }

  const Outcome& outcome() const { return outcome_; }
  const std::map<Timestamp, Exported>& bystander() const { return bystander_; }

 private:
  const Fault* Find(Kind kind) const { return schedule_.Find(kind, kEveryRule, now_); }

  void Tick() {
    now_ += kTick;
    for (App& app : prometheus_->apps()) ScrapeGauges(now_, app);
    if (Find(kCrash) && backend_) throw Crash{};
    if (Find(kCrash)) return;
    SetClock(Find(kClockJump) ? Find(kClockJump)->amount : Duration{});
    backend_ ? ReloadIfChanged() : Start();
    for (const Rule rule : kRules) {
      if (!Find(kFreeze) && (rule == kBystander || cast_ == Cast::kEveryRule)) Work(rule);
    }
    Check();
  }

  void SetClock(Duration error) {
    if (std::exchange(clock_error_, error) - error <= kTick) return;
    unaware_of_clock_.fill(true);
    for (Referee& referee : referees_) referee.NoteClockSetBack();
  }

  void Start() {
    file_ = schedule_.RuleFile(now_);
    backend_.emplace(folder_.Write("rules.yml", file_),
                     Surroundings{.clock = [this] { return now_ + clock_error_; },
                                  .connect = [this](const ClientConfig&) { return prometheus_; },
                                  .storage = std::make_shared<Storage>("models", disk_),
                                  .runner = std::make_unique<LendingRunner>(rules_)});
  }

  // The scheduler would cancel the read of a rule that is replaced. Here, the reload waits for it.
  void ReloadIfChanged() {
    std::string file = schedule_.RuleFile(now_);
    if (Find(kBrokenRuleFile)) file.resize(file.size() - 10);
    if (file == file_ || !busy_.empty()) return;
    file_ = file;
    folder_.Write("rules.yml", file_);
    try {
      backend_->Reload();
    } catch (const InputError&) {
      // The old rules run on.
    }
  }

  void Work(Rule which) {
    if (!busy_.insert(which).second) return;
    LiveRule& rule = *rules_.at(which);
    const Duration clock_error = clock_error_;
    rule.Evaluate();
    if (clock_error == clock_error_) unaware_of_clock_[which] = false;
    Check();
    for (int pieces = 0; pieces < kCatchUpsPerTick && rule.CatchUp();) ++pieces;
    rule.TrainIfDue();
    rule.SaveIfDue();
    busy_.erase(which);
  }

  // As a scrape would see it. The HPA then does as it is told.
  void Check() {
    const Snapshot snapshot = backend_->TakeSnapshot();
    for (std::size_t i = 0; i < (cast_ == Cast::kEveryRule ? referees_.size() : 1); ++i) {
      App& app = prometheus_->apps()[i];
      const RuleSnapshot& rule = *snapshot.rules.at(app.rule);
      const SeriesStatus* series = FindSeries(rule, app.labels);
      if (trace_) Trace(i, rule, series);
      referees_[i].Judge(now_, *rule.config, series);
      if (!unaware_of_clock_[app.rule]) referees_[i].JudgeExpiry(now_, *rule.config, series);
      ++outcome_.checks;
      if (app.rule == kBystander) NoteBystander(series);
      if (!series || !series->desired) continue;
      double& replicas = app.replicas.back().value;
      outcome_.falls += *series->desired < replicas ? 1 : 0;
      replicas = *series->desired;
    }
  }

  void NoteBystander(const SeriesStatus* series) {
    Exported& exported = bystander_[now_] = {};
    if (series) exported = {series->desired, series->load, series->forecast.value_or(Forecast{}).bands};
  }

  void Trace(std::size_t app, const RuleSnapshot& rule, const SeriesStatus* series) {
    const std::string line = !series ? rule.problem
                                     : fmt::format("{} {:.0f}. {} {}", NameOf(series->state),
                                                   series->load.value_or(kGap), series->explanation, rule.problem);
    if (std::exchange(traced_[app], line) == line) return;
    fmt::print("{:5.0f}s {}{}: {}\n", Seconds(now_ - schedule_.start), rule.config->name,
               prometheus_->apps()[app].labels.ToString(), line);
  }

  void Wait(Duration length) {
    Check();
    for (const Timestamp until = now_ + length; now_ + kTick <= until;) Tick();
  }

  void Witness(const Reply& reply) {
    for (Referee& referee : referees_) referee.Witness(reply);
  }

  const Schedule& schedule_;
  const Cast cast_;
  const bool trace_;
  Timestamp now_ = schedule_.start - kTick;
  Duration clock_error_{};
  const std::shared_ptr<FakePrometheus> prometheus_ = std::make_shared<FakePrometheus>(
      schedule_, now_,
      FakePrometheus::Hooks{std::bind_front(&World::Wait, this), std::bind_front(&World::Witness, this)});
  const std::shared_ptr<FakeDisk> disk_ = std::make_shared<FakeDisk>(schedule_, now_);
  ScratchFolder folder_;
  std::string file_;
  Rules rules_;
  std::set<Rule> busy_;
  // Values expire by the wall clock, so they last longer if it is set back while their rule is stuck.
  std::array<bool, kRules.size()> unaware_of_clock_{};
  std::optional<Backend> backend_;
  std::vector<Referee> referees_;  // One for each app.
  std::map<Timestamp, Exported> bystander_;
  std::map<std::size_t, std::string> traced_;
  Outcome outcome_;
};

}  // namespace

Outcome Simulate(const Schedule& schedule, bool trace) try {
  World world(schedule, World::Cast::kEveryRule, trace);
  world.Run();
  const Schedule calmer = schedule.ForBystanderAlone();
  World control(calmer, World::Cast::kBystanderAlone, false);
  control.Run();
  const auto& seen = world.bystander();
  const auto differs = std::mismatch(seen.begin(), seen.end(), control.bystander().begin(), control.bystander().end());
  if (differs.first == seen.end()) return world.outcome();
  return {fmt::format("at {}s: another rule's fault has changed the bystander's values",
                      Seconds(differs.first->first - schedule.start))};
} catch (const Violation& violation) {
  return {violation.what};
} catch (const std::exception& error) {
  return {fmt::format("an exception would have ended the process: {}", error.what())};
}

}  // namespace foresail::faults
