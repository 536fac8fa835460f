#include "promql/terms.h"

#include <fmt/format.h>

#include "promql/inspect.h"
#include "promql/write.h"

namespace foresail {
namespace {

using enum Expr::Kind;

Expr Number(std::string text) { return {.kind = kNumber, .text = std::move(text)}; }

Expr Binary(Expr left, std::string name, Pairing pairing, Expr right) {
  return {.kind = kBinary,
          .text = std::move(name),
          .operands = {std::move(left), std::move(right)},
          .pairing = std::move(pairing)};
}

// 1 for each of its series.
Expr One(const Expr& expr) { return Binary(expr, "^", {}, Number("0")); }

bool IsSum(const Expr& expr) { return expr.Is(kAggregation, {"sum"}); }

// The series that are being reported now.
Expr Present(Expr expr, EndedRates rates) {
  // A term that falls under a threshold has not gone missing.
  if (expr.Is(kBinary, {"<", "<=", ">", ">=", "!="}) && IsScalar(expr.operands[1]))
    return Present(expr.operands[0], rates);
  if (rates == EndedRates::kFade && expr.Is(kCall, {"rate", "increase"}) && expr.operands.size() == 1 &&
      !expr.operands[0].Metric().empty()) {
    Expr latest = expr.operands[0];
    latest.range.clear();
    return Binary(std::move(expr), "and", {.labels = {true, {"__type__", "__unit__"}}}, std::move(latest));
  }
  for (Expr& operand : expr.operands) operand = Present(std::move(operand), rates);
  return expr;
}

// Rewrites a load so that each sum counts, and all else keeps its labels.
class Rewriter {
 public:
  explicit Rewriter(EndedRates rates) : rates_(rates) {}

  Expr Terms(const Expr& expr) {
    if (IsSum(expr)) {
      counts_ = true;
      return {.kind = kAggregation,
              .text = "count",
              .operands = {Present(expr.operands[0], rates_)},
              .grouping = expr.grouping};
    }
    if (expr.kind == kBinary) return TermsOfOperation(expr);
    if (expr.Is(kCall, {"vector"})) return {.kind = kCall, .text = "vector", .operands = {Number("0")}};
    const bool has_vector_first =
        !expr.operands.empty() && expr.operands[0].range.empty() && !IsScalar(expr.operands[0]);
    if (!has_vector_first) return OneTerm(expr);
    if (expr.Is(kAggregation, {"min", "max"}) || expr.Is(kCall, {"label_replace", "label_join"})) {
      Expr same = expr;
      same.operands[0] = Terms(expr.operands[0]);
      return same;
    }
    return expr.kind == kAggregation ? OneTerm(expr) : Terms(expr.operands[0]);
  }

  bool counts() const { return counts_; }
  const std::string& problem() const { return problem_; }

 private:
  Expr TermsOfOperation(const Expr& expr) {
    const Expr& left = expr.operands[0];
    const Expr& right = expr.operands[1];
    if (IsScalar(left) || IsScalar(right)) return Terms(IsScalar(left) ? right : left);
    if (expr.Is(kBinary, {"+", "or"})) return Binary(Terms(left), expr.text, expr.pairing, Terms(right));
    if (expr.Is(kBinary, {"and", "unless"})) return Binary(Terms(left), expr.text, expr.pairing, right);
    if (expr.Is(kBinary, {"*", "/", "-"})) return Binary(Terms(left), "*", expr.pairing, One(right));
    return OneTerm(expr);
  }

  Expr OneTerm(const Expr& expr) {
    if (expr.Contains(IsSum)) {
      problem_ = fmt::format("a sum is inside {}; make the sum outermost", expr.text);
    } else if (expr.Contains(IsRecorded)) {
      problem_ = "a recording rule has added them up already; record a series for each pod, and sum those in expr";
    }
    return One(expr);
  }

  EndedRates rates_;
  bool counts_ = false;
  std::string problem_;
};

}  // namespace

TermCount CountTerms(std::string_view load, EndedRates rates) {
  const std::optional<Expr> tree = TryToParse(load);
  if (!tree) return {.problem = "expr is not PromQL that Foresail can parse; write it in Prometheus's own grammar"};
  Rewriter rewriter(rates);
  const Expr terms = rewriter.Terms(*tree);
  return {rewriter.counts() ? WriteExpr(terms) : "", rewriter.problem()};
}

}  // namespace foresail
