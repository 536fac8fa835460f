#include "promql/inspect.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "promql/lexer.h"
#include "promql/local_expr.h"
#include "series/error.h"

namespace foresail {
namespace {

constexpr double kLongestRangeSeconds = 1e10;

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

// A duration, or seconds as Prometheus 3 allows.
std::optional<Duration> WindowOf(const std::string& text) try {
  double seconds = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), seconds).ptr;
  if (end == text.data() + text.size() && seconds < kLongestRangeSeconds) return Duration{std::llround(seconds * 1000)};
  return ParseDuration(text);
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace

void CheckExpr(std::string_view expr) {
  const std::vector<Token> tokens = Tokenize(expr);
  if (tokens.empty())
    throw InputError("the expression is empty; write PromQL such as sum(rate(http_requests_total[1m]))");
  CheckNoVariables(tokens);
  CheckMatchers(tokens);
  CheckRangesAreArguments(tokens);
  ParseLocalExpr(tokens);
}

std::optional<Duration> LongestRange(std::string_view expr) try {
  const std::vector<Token> tokens = Tokenize(expr);
  std::optional<Duration> longest;
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    if (tokens[i - 1].Is("[") && tokens[i].kind == Token::Kind::kNumber)
      longest = std::max(longest, WindowOf(tokens[i].text));
  }
  return longest;
} catch (const InputError&) {
  return std::nullopt;
}

bool IsComputedLocally(std::string_view expr) try {
  return ParseLocalExpr(Tokenize(expr)).has_value();
} catch (const InputError&) {
  return false;
}

}  // namespace foresail
