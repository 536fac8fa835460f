#include "cli/generate/expr_shape.h"

#include <strings.h>

#include <algorithm>

#include "promql/local_expr.h"

namespace foresail {
namespace {

using Tokens = std::span<const Token>;

bool StartsWithWord(Tokens tokens, std::initializer_list<const char*> words) {
  return !tokens.empty() && tokens.front().kind == Token::Kind::kWord &&
         std::any_of(words.begin(), words.end(),
                     [&](const char* word) { return strcasecmp(tokens.front().text.c_str(), word) == 0; });
}

// Takes a bracketed group, if `rest` starts with one, and returns what is inside. The lexer has balanced them.
std::optional<Tokens> TakeGroup(Tokens& rest, std::string_view opener, std::string_view closer) {
  if (rest.empty() || !rest.front().Is(opener)) return std::nullopt;
  std::size_t end = 1;
  for (int depth = 1; depth > 0; ++end) depth += rest[end].Is(opener) - rest[end].Is(closer);
  const Tokens inside = rest.subspan(1, end - 2);
  rest = rest.subspan(end);
  return inside;
}

// One pass over an expression. It notes the labels of each outermost operand, and the pins of each selector.
class ShapeReader {
 public:
  ExprShape Read(Tokens tokens) {
    Walk(tokens, /*outermost=*/true);
    ExprShape shape{.is_scalar = !has_vector_, .pinned = pinned_.value_or(Labels{})};
    if (operands_.empty()) shape.labels.emplace();
    if (operands_.size() == 1) shape.labels = *operands_.begin();
    return shape;
  }

 private:
  void Walk(Tokens rest, bool outermost) {
    while (!rest.empty()) {
      if (rest.front().Is("{")) {
        TakeSelector(rest, outermost);
      } else if (rest.front().kind == Token::Kind::kWord) {
        TakeWord(rest, outermost);
      } else if (!TakeGroup(rest, "[", "]")) {
        rest = rest.subspan(1);
      }
    }
  }

  void TakeWord(Tokens& rest, bool outermost) {
    const Tokens word = rest.first(1);
    rest = rest.subspan(1);
    if (StartsWithWord(word, {"sum", "avg", "min", "max", "count", "group", "quantile", "stddev", "stdvar"})) {
      TakeAggregation(rest, outermost);
    } else if (StartsWithWord(word, {"on", "ignoring", "group_left", "group_right", "by", "without"})) {
      TakeGroup(rest, "(", ")");
      NoteOperand(std::nullopt, outermost);
    } else if (StartsWithWord(word, {"label_replace", "label_join", "count_values", "topk", "bottomk", "absent",
                                     "absent_over_time", "histogram_quantile", "info"})) {
      NoteOperand(std::nullopt, outermost);
    } else if (StartsWithWord(word, {"scalar"})) {
      Walk(TakeGroup(rest, "(", ")").value_or(Tokens{}), false);
    } else if (StartsWithWord(word, {"and", "or", "unless", "atan2", "bool", "offset", "inf", "nan", "time", "pi"})) {
      return;
    } else if (!rest.empty() && rest.front().Is("(")) {
      has_vector_ |= outermost;  // Any other function keeps the labels of its argument.
    } else {
      TakeSelector(rest, outermost);
    }
  }

  void TakeAggregation(Tokens& rest, bool outermost) {
    std::optional<LabelNames> kept = LabelNames{};
    const auto take_grouping = [&] {
      if (!StartsWithWord(rest, {"by", "without"})) return;
      if (StartsWithWord(rest, {"without"})) kept.reset();
      rest = rest.subspan(1);
      for (const Token& token : TakeGroup(rest, "(", ")").value_or(Tokens{})) {
        if (kept && !token.Is(",")) kept->insert(token.text);
      }
    };
    take_grouping();
    Walk(TakeGroup(rest, "(", ")").value_or(Tokens{}), false);
    take_grouping();
    NoteOperand(kept, outermost);
  }

  void TakeSelector(Tokens& rest, bool outermost) {
    const Tokens inside = TakeGroup(rest, "{", "}").value_or(Tokens{});
    Labels pinned;
    for (std::size_t i = 0; i < inside.size(); ++i) {
      const std::optional<Matcher> matcher = MatcherAt(inside.subspan(i));
      if (!matcher || matcher->type() != Matcher::Type::kEqual) continue;
      if (!pinned_ || pinned_->Get(matcher->name()) == matcher->value()) pinned.Set(matcher->name(), matcher->value());
    }
    pinned_ = pinned;
    NoteOperand(std::nullopt, outermost);
  }

  void NoteOperand(const std::optional<LabelNames>& labels, bool outermost) {
    if (!outermost) return;
    has_vector_ = true;
    operands_.insert(labels);
  }

  bool has_vector_ = false;
  std::set<std::optional<LabelNames>> operands_;
  std::optional<Labels> pinned_;
};

}  // namespace

ExprShape ShapeOf(std::string_view expr) { return ShapeReader().Read(Tokenize(expr)); }

}  // namespace foresail
