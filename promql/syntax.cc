#include "promql/syntax.h"

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "io/text.h"
#include "promql/write.h"
#include "series/error.h"

namespace foresail {
namespace {

using enum Expr::Kind;
using Words = std::initializer_list<std::string_view>;

constexpr int kMostOperators = 500;  // Each deepens the tree, which is walked by recursion.
constexpr double kLongestRangeSeconds = 1e10;

constexpr std::array<std::string_view, 14> kAggregations{"avg",         "bottomk", "count", "count_values", "group",
                                                         "limit_ratio", "limitk",  "max",   "min",          "quantile",
                                                         "stddev",      "stdvar",  "sum",   "topk"};
constexpr std::array<std::string_view, 18> kOtherKeywords{
    "anchored", "and", "atan2",  "bool", "by", "end",      "group_left", "group_right", "ignoring",
    "inf",      "nan", "offset", "on",   "or", "smoothed", "start",      "unless",      "without"};

bool IsAmong(std::string_view word, const auto& words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

constexpr int kPowerPrecedence = 6;

// How tightly a binary operator binds, or 0 for any other token.
int PrecedenceOf(const Token& token) {
  if (token.kind == Token::Kind::kString) return 0;
  const std::string text = Lowercase(token.text);
  if (text == "or") return 1;
  if (IsAmong(text, Words{"and", "unless"})) return 2;
  if (IsAmong(text, Words{"==", "!=", "<", "<=", ">", ">="})) return 3;
  if (IsAmong(text, Words{"+", "-"})) return 4;
  if (IsAmong(text, Words{"*", "/", "%", "atan2"})) return 5;
  return text == "^" ? kPowerPrecedence : 0;
}

bool IsLabelName(const Token& token) {
  return token.kind == Token::Kind::kString ||
         (token.kind == Token::Kind::kWord && token.text.find(':') == std::string::npos);
}

struct NotPromql {};

class Parser {
 public:
  explicit Parser(std::span<const Token> tokens) : rest_(tokens) {}

  // Throws NotPromql.
  Expr Run() {
    Expr expr = Operation(1);
    Require(rest_.empty());
    return expr;
  }

 private:
  static void Require(bool holds) {
    if (!holds) throw NotPromql{};
  }
  bool Sees(std::string_view symbol) const { return !rest_.empty() && rest_.front().Is(symbol); }
  bool Sees(Token::Kind kind) const { return !rest_.empty() && rest_.front().kind == kind; }
  bool SeesKeyword(Words words) const { return Sees(Token::Kind::kWord) && IsAmong(Lowercase(rest_[0].text), words); }

  const Token& Take() {
    Require(!rest_.empty());
    return std::exchange(rest_, rest_.subspan(1)).front();
  }
  bool Accept(std::string_view symbol) { return Sees(symbol) && Take().Is(symbol); }

  // Items up to `closer`, which may follow a comma.
  void List(std::string_view closer, const auto& take_item) {
    while (!Accept(closer)) {
      take_item();
      Require(Accept(",") || Sees(closer));
    }
  }

  std::vector<std::string> LabelNames() {
    std::vector<std::string> names;
    Require(Accept("("));
    List(")", [&] {
      Require(!rest_.empty() && IsLabelName(rest_.front()));
      names.push_back(Take().text);
    });
    return names;
  }

  Pairing PairingHere() {
    const auto accept = [&](std::string_view word) { return SeesKeyword({word}) && !Take().text.empty(); };
    Pairing pairing{.gives_bool = accept("bool")};
    if (!SeesKeyword({"on", "ignoring"})) return pairing;
    pairing.labels = {Lowercase(Take().text) == "ignoring", LabelNames()};
    if (!SeesKeyword({"group_left", "group_right"})) return pairing;
    pairing.many = Lowercase(Take().text) == "group_left" ? Pairing::Many::kLeft : Pairing::Many::kRight;
    if (Sees("(")) pairing.copied = LabelNames();
    return pairing;
  }

  Expr Operation(int least_precedence) {
    Expr left = Signed();
    while (!rest_.empty() && PrecedenceOf(rest_.front()) >= least_precedence) {
      Require(++operators_ <= kMostOperators);
      const int precedence = PrecedenceOf(rest_.front());
      Expr binary{.kind = kBinary, .text = Lowercase(Take().text), .pairing = PairingHere()};
      binary.operands.push_back(std::move(left));
      binary.operands.push_back(Operation(precedence == kPowerPrecedence ? precedence : precedence + 1));
      left = std::move(binary);
    }
    return left;
  }

  Expr Signed() {
    if (!Sees("-") && !Sees("+")) return WithSuffixes(Primary());
    Require(++operators_ <= kMostOperators);
    return {.kind = kNegation, .text = Take().text, .operands = {Operation(kPowerPrecedence)}};
  }

  Expr Primary() {
    if (Accept("(")) {
      Expr inner = Operation(1);
      Require(Accept(")"));
      return inner;
    }
    if (Sees("{")) return Selector({});
    if (Sees(Token::Kind::kString)) return {.kind = kString, .text = Take().text};
    if (Sees(Token::Kind::kNumber) || SeesKeyword({"inf", "nan"})) return {.kind = kNumber, .text = Take().text};
    Require(Sees(Token::Kind::kWord));
    const std::string& word = Take().text;
    if (IsAmong(Lowercase(word), kAggregations)) return Aggregation(Lowercase(word));
    if (Sees("(")) return {.kind = kCall, .text = word, .operands = Arguments()};
    Require(!IsKeyword(word));
    return Selector({{Matcher::Type::kEqual, std::string(kMetricNameLabel), word}});
  }

  std::vector<Expr> Arguments() {
    std::vector<Expr> arguments;
    Require(Accept("("));
    List(")", [&] { arguments.push_back(Operation(1)); });
    return arguments;
  }

  Expr Aggregation(std::string name) {
    Expr expr{.kind = kAggregation, .text = std::move(name)};
    const auto accept_grouping = [&] {
      if (!SeesKeyword({"by", "without"})) return false;
      expr.grouping = {Lowercase(Take().text) == "without", LabelNames()};
      return true;
    };
    const bool grouped = accept_grouping();
    expr.operands = Arguments();
    Require(!expr.operands.empty());
    if (!grouped) accept_grouping();
    return expr;
  }

  Expr Selector(std::vector<Matcher> matchers) {
    const bool named = !matchers.empty();
    if (Accept("{")) List("}", [&] { matchers.push_back(Condition()); });
    const auto names =
        std::count_if(matchers.begin(), matchers.end(), [](const Matcher& m) { return m.name() == kMetricNameLabel; });
    // Prometheus refuses a second name, and a selector that every series would match.
    Require((!named || names == 1) && !MatchesAll(matchers, Labels{}));
    return {.kind = kSelector, .matchers = std::move(matchers)};
  }

  Matcher Condition() {
    if (std::optional<Matcher> matcher = MatcherAt(rest_)) {
      rest_ = rest_.subspan(3);
      return *std::move(matcher);
    }
    Require(Sees(Token::Kind::kString));  // Prometheus 3 writes a name such as http.requests in quotes.
    return {Matcher::Type::kEqual, std::string(kMetricNameLabel), Take().text};
  }

  Expr WithSuffixes(Expr expr) {
    if (Accept("[")) {
      Require(++operators_ <= kMostOperators);
      std::string range;
      while (!Accept("]")) range += Take().text;
      if (range.find(':') != std::string::npos) expr = {.kind = kSubquery, .operands = {std::move(expr)}};
      Require(!range.empty() && expr.range.empty() && (expr.kind == kSelector || expr.kind == kSubquery));
      expr.range = std::move(range);
    }
    while (SeesKeyword({"offset"}) || Sees("@")) {
      Require(expr.kind == kSelector || expr.kind == kSubquery);
      expr.modifiers += " " + Lowercase(Take().text) + " ";
      if (Accept("-")) expr.modifiers += "-";
      Require(Sees(Token::Kind::kNumber) || SeesKeyword({"start", "end"}));
      expr.modifiers += Take().text;
      if (Sees("(")) expr.modifiers += WriteLabelList(LabelNames());
    }
    return Sees("[") ? WithSuffixes(std::move(expr)) : expr;
  }

  std::span<const Token> rest_;
  int operators_ = 0;
};

}  // namespace

Labels Grouping::Of(Labels input) const {
  if (!without) return input.Only(labels);
  input.EraseIf([&](const Label& label) { return label.name == kMetricNameLabel || !Keeps(label.name); });
  return input;
}

std::string_view Expr::Metric() const {
  const auto name = std::find_if(matchers.begin(), matchers.end(), [](const Matcher& matcher) {
    return matcher.name() == kMetricNameLabel && matcher.type() == Matcher::Type::kEqual;
  });
  return name == matchers.end() ? std::string_view() : name->value();
}

Duration Expr::RangeLength() const try {
  const std::string_view length = std::string_view(range).substr(0, range.find(':'));
  if (length.empty()) return {};
  double seconds = 0;  // Prometheus 3 allows a plain number.
  if (std::from_chars(length.begin(), length.end(), seconds).ptr != length.end()) return ParseDuration(length);
  return seconds >= 0 && seconds < kLongestRangeSeconds ? Duration{std::llround(seconds * 1000)} : Duration{};
} catch (const InputError&) {
  return {};
}

std::optional<Expr> ParseSyntax(std::span<const Token> tokens) try {
  return Parser(tokens).Run();
} catch (const NotPromql&) {
  return std::nullopt;
}

std::optional<Matcher> MatcherAt(std::span<const Token> tokens) {
  using enum Matcher::Type;
  if (tokens.size() < 3 || !IsLabelName(tokens[0]) || tokens[2].kind != Token::Kind::kString) return std::nullopt;
  for (const auto& [symbol, type] : {std::pair{"=", kEqual}, {"!=", kNotEqual}, {"=~", kRegex}, {"!~", kNotRegex}}) {
    if (tokens[1].Is(symbol)) return Matcher(type, tokens[0].text, tokens[2].text);
  }
  return std::nullopt;
}

bool IsKeyword(std::string_view word) {
  const std::string lower = Lowercase(word);
  return IsAmong(lower, kAggregations) || IsAmong(lower, kOtherKeywords);
}

}  // namespace foresail
