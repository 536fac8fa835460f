#include "rules/live/scheduler.h"

#include <sys/resource.h>
#include <unistd.h>

#include <map>
#include <utility>

#include "rules/live/cpus.h"
#include "series/hash.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

// Workers mostly wait for the source, which by default serves ten remote reads at once.
constexpr std::size_t kEvaluationsAtOnce = 8;
constexpr std::size_t kCatchUpsAtOnce = 2;
constexpr Duration kHungAfter = 2s;
constexpr std::size_t kMostThreads = 256;
constexpr Duration kPollEvery = 250ms;
constexpr int kLowestPriority = 19;

}  // namespace

// One kind of work for one rule.
struct Scheduler::Lane {
  Time due = Time::max();
  std::optional<Time> busy_since;
};

struct Scheduler::Entry {
  // Moves the next evaluation on, and returns how many that skips.
  int Reschedule(Time now) {
    const Duration interval = rule->config().interval;
    if (!std::exchange(started, true)) {
      // After their first evaluation, rules spread themselves over the interval.
      evaluation.due = now + interval - Duration{StableHash(rule->config().name) % interval.count()};
      return 0;
    }
    const auto missed = (now - evaluation.due) / interval;
    evaluation.due += (missed + 1) * interval;
    return static_cast<int>(missed);
  }

  std::shared_ptr<LiveRule> rule;
  std::stop_source cancel;
  Lane evaluation{.due = steady_clock::now()};
  Lane catch_up;
  bool started = false;
  bool has_caught_up = false;  // Once, or has failed to.
};

// Work that may begin at a time.
struct Scheduler::Turn {
  Time at;
  std::shared_ptr<Entry> entry;
  Lane Entry::*lane;
};

Scheduler::Scheduler() {
  const std::scoped_lock lock(mutex_);
  for (int i = 0; i < SpareCpus(); ++i) threads_.emplace_back(std::bind_front(&Scheduler::Train, this));
  threads_.emplace_back([this](const std::stop_token& stop) { Poll(stop, &LiveRule::SaveIfDue); });
  threads_.emplace_back(std::bind_front(&Scheduler::Work, this));
  idle_workers_ = 1;
}

// With no rules left, no worker starts another while they are joined.
Scheduler::~Scheduler() { Run({}); }

void Scheduler::Run(const std::vector<std::shared_ptr<LiveRule>>& rules) {
  const std::scoped_lock lock(mutex_);
  std::map<const LiveRule*, std::shared_ptr<Entry>> old;
  for (auto& entry : std::exchange(entries_, {})) old.emplace(entry->rule.get(), entry);
  for (const auto& rule : rules) {
    auto kept = old.extract(rule.get());
    entries_.push_back(kept ? kept.mapped() : std::make_shared<Entry>(Entry{.rule = rule}));
  }
  for (const auto& [rule, entry] : old) entry->cancel.request_stop();
  NoteChange();
}

// Whoever takes work wakes the next, so one is enough.
void Scheduler::NoteChange() {
  ++changes_;
  changed_.notify_one();
}

Scheduler::Turn Scheduler::NextTurn(Lane Entry::*lane, std::size_t most_at_once, Time now) const {
  Turn turn{.at = now + 1h, .lane = lane};
  std::vector<Time> counted_until;
  for (const auto& entry : entries_) {
    const auto& [due, busy_since] = (*entry).*lane;
    if (busy_since && *busy_since + kHungAfter > now) counted_until.push_back(*busy_since + kHungAfter);
    if (!busy_since && due < turn.at) turn = {due, entry, lane};
  }
  if (counted_until.size() >= most_at_once) {
    turn.at = std::max(turn.at, *std::min_element(counted_until.begin(), counted_until.end()));
  }
  return turn;
}

void Scheduler::Work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const Time now = steady_clock::now();
    Turn turn = NextTurn(&Entry::evaluation, kEvaluationsAtOnce, now);
    if (turn.at > now) {
      if (Turn other = NextTurn(&Entry::catch_up, kCatchUpsAtOnce, now); other.at < turn.at) turn = std::move(other);
    }
    if (turn.at <= now) {
      Perform(turn, lock);
    } else {
      turn.entry.reset();  // A rule that is removed meanwhile must be free to go.
      changed_.wait_until(lock, stop, turn.at, [this, seen = changes_] { return changes_ != seen; });
    }
  }
}

void Scheduler::Perform(const Turn& turn, std::unique_lock<std::mutex>& lock) {
  Entry& entry = *turn.entry;
  Lane& lane = entry.*turn.lane;
  const bool evaluating = &lane == &entry.evaluation;
  lane.busy_since = steady_clock::now();
  const int missed = evaluating ? entry.Reschedule(*lane.busy_since) : 0;
  if (!evaluating) lane.due = Time::max();
  if (--idle_workers_ == 0 && threads_.size() < kMostThreads) {
    threads_.emplace_back(std::bind_front(&Scheduler::Work, this));
    ++idle_workers_;
  }
  NoteChange();
  const bool others_wait = !evaluating && !std::ranges::all_of(entries_, &Entry::has_caught_up);

  lock.unlock();
  if (evaluating) entry.rule->Evaluate(entry.cancel.get_token(), missed);
  const bool catch_up = evaluating || entry.rule->CatchUp(entry.cancel.get_token(), others_wait);
  lock.lock();

  if (catch_up) entry.catch_up.due = std::min(entry.catch_up.due, steady_clock::now());
  if (!catch_up && !std::exchange(entry.has_caught_up, true) && std::ranges::all_of(entries_, &Entry::has_caught_up)) {
    for (const auto& one : entries_) one->catch_up.due = steady_clock::now();
  }
  lane.busy_since.reset();
  ++idle_workers_;
}

void Scheduler::Train(const std::stop_token& stop) {
  setpriority(PRIO_PROCESS, gettid(), kLowestPriority);
  Poll(stop, &LiveRule::TrainIfDue);
}

void Scheduler::Poll(const std::stop_token& stop, bool (LiveRule::*work_if_due)(const std::stop_token&)) {
  std::condition_variable_any idle;
  std::unique_lock lock(mutex_);
  while (!idle.wait_for(lock, stop, kPollEvery, [&] { return stop.stop_requested(); })) {
    const std::vector<std::shared_ptr<Entry>> entries = entries_;
    lock.unlock();
    for (const auto& entry : entries) {
      if (!entry->cancel.stop_requested()) (*entry->rule.*work_if_due)(entry->cancel.get_token());
    }
    lock.lock();
  }
}

}  // namespace foresail
