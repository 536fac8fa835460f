#include "remote_read/join/evaluator.h"

#include <fmt/format.h>

#include "promql/arithmetic.h"
#include "promql/write.h"

namespace foresail {
namespace {

constexpr std::size_t kMostValues = 20'000'000;

}  // namespace

JoinEvaluator::JoinEvaluator(const Expr& join, const Expr* terms, Dialect dialect, Duration lookback,
                             const TimeGrid& grid)
    : join_(join), terms_(terms), grid_(grid) {
  CollectLeaves(join, dialect, lookback);
  if (terms) CollectLeaves(*terms, dialect, lookback);
}

void JoinEvaluator::CollectLeaves(const Expr& expr, Dialect dialect, Duration lookback) {
  if (const std::optional<Sampling> sampling = SamplingOf(expr)) {
    leaves_[WriteSelector(sampling->matchers)].try_emplace(WriteExpr(expr),
                                                           Leaf{*sampling, {*sampling, dialect, lookback, grid_}});
    return;
  }
  for (const Expr& operand : expr.operands) CollectLeaves(operand, dialect, lookback);
}

GridResult JoinEvaluator::Run(const Fetch& fetch, std::size_t max_series) && {
  for (auto& [selector, leaves] : leaves_) FetchLeaves(leaves, fetch);
  const Vector values = Evaluate(join_);
  const Vector terms = terms_ ? Evaluate(*terms_) : Vector{};
  GridResult result(grid_, max_series);
  for (const auto& [labels, track] : values.series()) {
    GridResult::Values& row = result.Row(labels);
    for (std::int64_t i = track.first; i < track.end(); ++i) row.values[i] = track.At(i).value_or(kGap);
    if (terms_) row.terms.resize(row.values.size());  // A sum can outlive the last of its terms.
    const auto count = terms.series().find(labels);
    if (count == terms.series().end()) continue;
    for (std::int64_t i = 0; i < grid_.count; ++i) row.terms[i] = static_cast<float>(count->second.At(i).value_or(0));
  }
  return result;
}

void JoinEvaluator::FetchLeaves(Leaves& of_one_selector, const Fetch& fetch) {
  RawQuery query{of_one_selector.begin()->second.sampling.matchers, Timestamp::max(), Timestamp::min()};
  for (const auto& [text, leaf] : of_one_selector) {
    query.first = std::min(query.first, leaf.sampler.first());
    query.last = std::max(query.last, leaf.sampler.last());
  }
  const auto begin = [&, values_before = values_] {
    values_ = values_before;
    for (auto& [text, leaf] : of_one_selector) leaf.result = {};
  };
  std::vector<Sample> samples;
  fetch(std::move(query), begin, [&](const RawSeries& series) {
    for (auto& [text, leaf] : of_one_selector) {
      samples = series.samples;
      Track track = Track::Of(leaf.sampler.PointsOf(samples));
      values_ += track.values.size();
      leaf.result.Add(leaf.sampling.KeepsName() ? series.labels : WithoutName(series.labels), std::move(track));
    }
    if (values_ > kMostValues) {
      throw ReadError(ReadError::Kind::kTooLarge,
                      fmt::format("the expression joins over {} values; select fewer pods", kMostValues));
    }
  });
}

Vector JoinEvaluator::Evaluate(const Expr& expr) const {
  if (const std::optional<Sampling> sampling = SamplingOf(expr)) {
    return leaves_.at(WriteSelector(sampling->matchers)).at(WriteExpr(expr)).result;
  }
  const std::vector<Expr>& operands = expr.operands;
  if (expr.kind == Expr::Kind::kAggregation) return Evaluate(operands[0]).Aggregate(expr.text, expr.grouping);
  if (expr.kind == Expr::Kind::kCall) return Evaluate(operands[0]).ReplaceLabel(expr);
  if (const auto constant = ConstantOf(operands[0])) return Evaluate(operands[1]).Operate(expr, *constant, true);
  if (const auto constant = ConstantOf(operands[1])) return Evaluate(operands[0]).Operate(expr, *constant, false);
  return Evaluate(operands[0]).Operate(expr, Evaluate(operands[1]));
}

}  // namespace foresail
