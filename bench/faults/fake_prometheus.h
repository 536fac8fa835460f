#pragma once

#include <functional>
#include <map>

#include "bench/faults/schedule.h"
#include "promql/local_expr.h"
#include "remote_read/source.h"
#include "remote_read/wire/sample.h"

namespace foresail::faults {

inline constexpr double kHighestLoad = 445;

// One Deployment. The request counters of the two gateway pods in front of it are scraped, and so is its count of
// replicas.
struct App {
  Rule rule = kBystander;
  Labels labels;
  std::array<std::vector<Sample>, 2> pods;
  std::vector<Sample> replicas;
  std::vector<Sample> signal;     // Over 1 while they have more than their true capacity.
  std::vector<Sample> true_load;  // Each level, and when it began.
};

// Adds this tick's samples of its gauges. The count is the last one, until a recommendation changes it.
void ScrapeGauges(Timestamp now, App& app);

// What a read was of, and what it gave.
struct Reply {
  Rule rule = kBystander;
  Reads reads = Reads::kAll;
  Timestamp asked;    // In true time.
  Timestamp instant;  // The time of the evaluation, by the rule's clock.
  Duration lag{};     // How long before that the first instant is that was asked for.
  bool lies = false;  // Its values may be too low, and nothing in it says so.
  std::vector<GridSeries> series;
};

// Holds generated raw samples, damages them as the schedule says, and computes the rules' queries with the product's
// own evaluator.
class FakePrometheus final : public SeriesSource {
 public:
  struct Hooks {
    std::function<void(Duration)> wait;  // Lets the rest of the world go on.
    std::function<void(const Reply&)> witness;
  };

  // `schedule` and `now` must outlive it.
  FakePrometheus(const Schedule& schedule, const Timestamp& now, Hooks hooks);

  std::vector<GridSeries> Read(const Query& query, const std::stop_token& stop) override;
  std::vector<Arrivals> ReadArrivals(const ArrivalsQuery& query, const std::stop_token& stop) override;

  std::span<App> apps() { return apps_; }

 private:
  using Gauge = std::vector<Sample> App::*;

  struct Expr {
    LocalExpr parsed;
    Rule rule = kBystander;
    Gauge gauge = nullptr;  // Or else it reads the counters.
  };

  const Expr& Parse(const std::string& text);
  const Fault* Find(Kind kind, const Reply& reply) const;
  void FailIfDue(const Reply& reply) const;
  // Gives each stored series, with those of its samples from `first` to `last` that the server has and sends.
  void Select(const Reply& reply, Gauge gauge, Timestamp first, Timestamp last,
              const std::function<void(const Labels&, std::vector<Sample>&)>& take) const;

  const Schedule& schedule_;
  const Timestamp& now_;
  Hooks hooks_;
  std::vector<App> apps_;
  std::map<std::string, Expr> exprs_;
  std::array<Timestamp, kRules.size()> evaluated_{};
};

}  // namespace foresail::faults
