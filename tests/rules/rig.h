#pragma once

#include <fmt/format.h>

#include <map>

#include "rules/live/live_rule.h"
#include "tests/support/generated_load.h"
#include "tests/support/scratch_folder.h"

namespace foresail {

// Answers each query from functions of time.
class FakeSource final : public SeriesSource {
 public:
  using Values = std::function<double(Timestamp)>;

  std::vector<GridSeries> Read(const Query& query, const std::stop_token& /*stop*/) override {
    queries.push_back(query);
    if (rejects && rejects(query)) throw ReadError(ReadError::Kind::kRejected, "many-to-many matching", true);
    if (fails && fails(query)) throw ReadError(ReadError::Kind::kUnreachable, "the server is down");
    std::vector<GridSeries> result;
    for (const auto& [labels, value_at] : series[query.expr]) {
      GridSeries one{labels};
      for (std::int64_t i = 0; i < query.grid.count; ++i) one.values.push_back(value_at(query.grid.At(i)));
      if (!std::all_of(one.values.begin(), one.values.end(), [](double v) { return std::isnan(v); }))
        result.push_back(one);
    }
    return result;
  }

  std::map<std::string, std::map<Labels, Values>> series;
  std::function<bool(const Query&)> fails;
  std::function<bool(const Query&)> rejects;
  std::vector<Query> queries;
};

inline FakeSource::Values Constant(double value) {
  return [value](Timestamp) { return value; };
}

// A live rule on a fake clock and source.
struct Rig {
  // `keys` are the rule's further keys, in YAML's flow style.
  void Start(std::string_view keys, std::shared_ptr<LiveRule> predecessor = nullptr) {
    const auto file =
        folder.Write("rules.yml", fmt::format("prometheus: {{url: 'http://127.0.0.1:1'}}\ngroups: [{{name: shop, "
                                              "rules: [{{name: requests, expr: '{}', {}}}]}}]",
                                              load_expr, keys));
    rule = std::make_shared<LiveRule>(
        LoadConfig(file).rules.front(), server, [this] { return now; }, store.get(), goals,
        Lineage{.predecessor = std::move(predecessor)});
    rule->Evaluate();
  }

  void CatchUp() const {
    while (rule->CatchUp()) {
    }
  }

  void Reload(std::string_view keys) {
    Start(keys, rule);
    CatchUp();
  }

  void StartAndCatchUp(std::string_view keys) {
    Start(keys);
    CatchUp();
  }

  // Evaluates every 15 s, and returns the first series' recommendations, with -1 for none.
  std::vector<int> Play(Duration length) {
    std::vector<int> desired;
    for (const Timestamp end = now + length; now < end;) {
      now += rule->config().interval;
      rule->Evaluate();
      CatchUp();
      desired.push_back(Series().desired.value_or(-1));
    }
    return desired;
  }

  void SetLoad(FakeSource::Values values) const { source->series["load"][{}] = std::move(values); }
  void SetCurrent(double replicas) const { source->series["replicas"][{}] = Constant(replicas); }

  // From now on the load is `value`; its past stays.
  void ChangeLoad(double value) const {
    SetLoad([before = source->series["load"][{}], since = now, value](Timestamp t) {
      return t > since ? value : before(t);
    });
  }

  SeriesStatus Series(std::size_t index = 0) const { return rule->snapshot()->series.at(index); }

  ScratchFolder folder;
  Timestamp now = kMonday + std::chrono::days(14) + std::chrono::hours(3);
  std::shared_ptr<FakeSource> source = std::make_shared<FakeSource>();
  std::shared_ptr<SeriesSource> server = source;  // What the rule reads.
  std::string load_expr = "load";
  std::unique_ptr<Storage> store;
  GoalBoard goals;
  std::shared_ptr<LiveRule> rule;
};

}  // namespace foresail
