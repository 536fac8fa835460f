#include "promql/local_expr.h"

#include <strings.h>

#include <algorithm>
#include <array>

#include "series/error.h"

namespace foresail {
namespace {

using enum Token::Kind;

// Words that may not stand for a metric, or only in some places and versions. The server can judge those.
constexpr std::array kKeywords{"and",   "anchored",     "atan2",    "avg",      "bool",       "bottomk",     "by",
                               "count", "count_values", "end",      "group",    "group_left", "group_right", "ignoring",
                               "inf",   "limit_ratio",  "limitk",   "max",      "min",        "nan",         "offset",
                               "on",    "or",           "quantile", "smoothed", "start",      "stddev",      "stdvar",
                               "sum",   "topk",         "unless",   "without"};

bool IsKeyword(const Token& token, const char* keyword) {
  return token.kind == kWord && strcasecmp(token.text.c_str(), keyword) == 0;
}

bool IsLabelName(const Token& token) {
  return token.kind == kString || (token.kind == kWord && token.text.find(':') == std::string::npos);
}

// Each step returns false as soon as the expression is not one of ours.
class Parser {
 public:
  explicit Parser(std::span<const Token> tokens) : rest_(tokens) {}

  std::optional<LocalExpr> Run() {
    if (!Aggregation() || !rest_.empty()) return std::nullopt;
    return std::move(expr_);
  }

 private:
  bool AcceptIf(const auto& wanted) {
    if (rest_.empty() || !wanted(rest_.front())) return false;
    taken_ = &rest_.front();
    rest_ = rest_.subspan(1);
    return true;
  }
  bool Accept(std::string_view symbol) {
    return AcceptIf([&](const Token& token) { return token.Is(symbol); });
  }
  bool AcceptKeyword(const char* keyword) {
    return AcceptIf([&](const Token& token) { return IsKeyword(token, keyword); });
  }
  bool AcceptCall(std::string_view name) {
    if (rest_.size() < 2 || rest_[0].kind != kWord || rest_[0].text != name || !rest_[1].Is("(")) return false;
    rest_ = rest_.subspan(2);
    return true;
  }

  // Items up to `closer`, which may follow a comma.
  bool List(std::string_view closer, bool (Parser::*item)()) {
    while (!Accept(closer)) {
      if (!(this->*item)()) return false;
      if (!Accept(",")) return Accept(closer);
    }
    return true;
  }

  bool Aggregation() {
    using enum LocalExpr::Aggregation;
    if (Accept("(")) return Aggregation() && Accept(")");
    for (const auto& [keyword, aggregation] : {std::pair{"sum", kSum}, {"avg", kAvg}, {"min", kMin}, {"max", kMax}}) {
      if (!AcceptKeyword(keyword)) continue;
      expr_.aggregation = aggregation;
      if (AcceptGroupingKeyword()) return Grouping() && Operand();
      return Operand() && (!AcceptGroupingKeyword() || Grouping());
    }
    return Vector();
  }

  bool AcceptGroupingKeyword() {
    expr_.without = AcceptKeyword("without");
    return expr_.without || AcceptKeyword("by");
  }
  bool Grouping() { return Accept("(") && List(")", &Parser::GroupingLabel); }
  bool GroupingLabel() {
    if (!AcceptIf(IsLabelName)) return false;
    expr_.grouping.push_back(taken_->text);
    return true;
  }
  bool Operand() { return Accept("(") && Vector() && Accept(")"); }

  bool Vector() {
    if (Accept("(")) return Vector() && Accept(")");
    if (AcceptCall("rate")) {
      expr_.function = LocalExpr::Function::kRate;
    } else if (AcceptCall("increase")) {
      expr_.function = LocalExpr::Function::kIncrease;
    } else {
      return Selector();
    }
    // These functions drop the name, and series of different names could then collide.
    const auto fixes_name = [](const Matcher& m) {
      return m.name() == kMetricNameLabel && m.type() == Matcher::Type::kEqual;
    };
    return Selector() && Range() && Accept(")") &&
           std::any_of(expr_.matchers.begin(), expr_.matchers.end(), fixes_name);
  }

  bool Range() {
    if (!Accept("[") || !AcceptIf([](const Token& token) { return token.kind == kNumber; })) return false;
    const std::string& text = taken_->text;
    const bool bare_seconds =
        text.find_first_not_of("0123456789.") == std::string::npos;  // Only some servers allow it.
    if (bare_seconds || !Accept("]")) return false;
    expr_.range = ParseDuration(text);
    if (expr_.range == Duration::zero()) throw InputError("a range of zero holds no samples; write one such as [1m]");
    return true;
  }

  bool Selector() {
    const bool named = AcceptIf([](const Token& token) {
      return token.kind == kWord &&
             std::none_of(kKeywords.begin(), kKeywords.end(), [&](const char* word) { return IsKeyword(token, word); });
    });
    if (named) AddName();
    if (Accept("{") && !List("}", &Parser::Condition)) return false;
    const auto& matchers = expr_.matchers;
    const auto names =
        std::count_if(matchers.begin(), matchers.end(), [](const Matcher& m) { return m.name() == kMetricNameLabel; });
    // Prometheus refuses a second name, and a selector that every series would match.
    return (!named || names == 1) && !MatchesAll(matchers, Labels{});
  }

  bool Condition() {
    if (std::optional<Matcher> matcher = MatcherAt(rest_)) {
      expr_.matchers.push_back(std::move(*matcher));
      rest_ = rest_.subspan(3);
      return true;
    }
    if (!AcceptIf([](const Token& token) { return token.kind == kString; })) return false;
    AddName();  // Prometheus 3 writes a name such as http.requests in quotes.
    return true;
  }

  void AddName() { expr_.matchers.emplace_back(Matcher::Type::kEqual, std::string(kMetricNameLabel), taken_->text); }

  std::span<const Token> rest_;
  const Token* taken_ = nullptr;
  LocalExpr expr_;
};

}  // namespace

std::optional<LocalExpr> ParseLocalExpr(std::span<const Token> tokens) { return Parser(tokens).Run(); }

std::optional<Matcher> MatcherAt(std::span<const Token> tokens) {
  using enum Matcher::Type;
  if (tokens.size() < 3 || !IsLabelName(tokens[0]) || tokens[2].kind != kString) return std::nullopt;
  for (const auto& [symbol, type] : {std::pair{"=", kEqual}, {"!=", kNotEqual}, {"=~", kRegex}, {"!~", kNotRegex}}) {
    if (tokens[1].Is(symbol)) return Matcher(type, tokens[0].text, tokens[2].text);
  }
  return std::nullopt;
}

}  // namespace foresail
