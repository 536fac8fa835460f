#include "promql/inspect.h"

#include <fmt/format.h>

#include <algorithm>

#include "promql/lexer.h"
#include "promql/local_expr.h"
#include "series/error.h"

namespace foresail {
namespace {

void CheckNoVariables(std::span<const Token> tokens) {
  if (std::any_of(tokens.begin(), tokens.end(), [](const Token& token) { return token.Is("$"); })) {
    throw InputError("only Grafana fills in a variable such as $__rate_interval; write its value");
  }
}

void CheckMatchers(std::span<const Token> tokens) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::optional<Matcher> matcher = MatcherAt(tokens.subspan(i));
    if (matcher && matcher->type() == Matcher::Type::kEqual && matcher->name() == kMarkerName &&
        matcher->value() == kMarkerValue) {
      throw InputError(
          fmt::format("{}=\"{}\" selects our own forecasts, which would feed on themselves; select the measured load",
                      kMarkerName, kMarkerValue));
    }
  }
}

void CheckRangesAreArguments(std::span<const Token> tokens) {
  std::vector<bool> is_call;  // For each open parenthesis.
  const Token* previous = nullptr;
  for (const Token& token : tokens) {
    if (token.Is("("))
      is_call.push_back(previous != nullptr && (previous->kind == Token::Kind::kWord || previous->Is(")")));
    if (token.Is(")")) is_call.pop_back();
    if (token.Is("[") && std::find(is_call.begin(), is_call.end(), true) == is_call.end()) {
      throw InputError("a bare range vector has no single value at an instant; wrap it in a function such as rate()");
    }
    previous = &token;
  }
}

}  // namespace

void CheckExpr(std::string_view expr) {
  const std::vector<Token> tokens = Tokenize(expr);
  if (tokens.empty())
    throw InputError("the expression is empty; write PromQL such as sum(rate(http_requests_total[2m]))");
  CheckNoVariables(tokens);
  CheckMatchers(tokens);
  CheckRangesAreArguments(tokens);
  ParseLocalExpr(tokens);
}

std::optional<Expr> TryToParse(std::string_view expr) try {
  return ParseSyntax(Tokenize(expr));
} catch (const InputError&) {
  return std::nullopt;
}

bool IsScalar(const Expr& expr) {
  using enum Expr::Kind;
  if (expr.kind == kBinary || expr.kind == kNegation) {
    return std::all_of(expr.operands.begin(), expr.operands.end(), IsScalar);
  }
  return expr.kind == kNumber || expr.Is(kCall, {"scalar", "time", "pi"});
}

bool IsRecorded(const Expr& expr) { return expr.Metric().find(':') != std::string_view::npos; }

bool IsLocalExpr(std::string_view expr) try {
  return ParseLocalExpr(Tokenize(expr)).has_value();
} catch (const InputError&) {
  return false;
}

}  // namespace foresail
