#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "promql/lexer.h"
#include "promql/matcher.h"
#include "series/time.h"

namespace foresail {

// The `by` or `without` of an aggregation.
struct Grouping {
  bool without = false;  // Whether `labels` are the ones to drop, not those to keep.
  std::vector<std::string> labels;

  bool Keeps(std::string_view label) const {
    return (std::find(labels.begin(), labels.end(), label) != labels.end()) != without;
  }

  // What is left of an input's labels.
  Labels Of(Labels input) const;
};

// What follows a binary operator: its bool, on or ignoring, and group_left or group_right.
struct Pairing {
  enum class Many { kNeither, kLeft, kRight };

  bool gives_bool = false;
  Grouping labels{.without = true};  // Those by which series are paired.
  Many many = Many::kNeither;
  std::vector<std::string> copied;  // From the side that has one series to the side that has many.

  bool IsPlain() const { return !gives_bool && labels.without && labels.labels.empty() && many == Many::kNeither; }
};

// Any PromQL, as a tree. Only its grammar is checked: types and function names are the server's to judge.
struct Expr {
  enum class Kind { kNumber, kString, kSelector, kSubquery, kCall, kAggregation, kBinary, kNegation };

  Kind kind = Kind::kNumber;
  std::string text;  // A literal, or the name of a function, aggregation or operator. Keywords are in lower case.
  std::vector<Expr> operands;
  std::vector<Matcher> matchers;  // A selector's, with the metric's name among them.
  std::string range;              // What stood in [], such as 1m or 1h:15s.
  std::string modifiers;          // An offset and @.
  Grouping grouping;
  Pairing pairing;

  bool Is(Kind other, std::initializer_list<std::string_view> names) const {
    return kind == other && std::find(names.begin(), names.end(), text) != names.end();
  }

  // The name that a selector demands by `=`, or nothing.
  std::string_view Metric() const;

  // The length of `range`, or zero if it has none that we can read.
  Duration RangeLength() const;

  // Whether this expression or any within it passes.
  bool Contains(const auto& test) const {
    return test(*this) ||
           std::any_of(operands.begin(), operands.end(), [&](const Expr& operand) { return operand.Contains(test); });
  }
};

// Nothing if it is not PromQL as we know it, which a server may yet accept. Throws InputError for a bad regex.
std::optional<Expr> ParseSyntax(std::span<const Token> tokens);

// The matcher that `tokens` starts with, if any. Throws InputError for a bad regex.
std::optional<Matcher> MatcherAt(std::span<const Token> tokens);

// Whether a word may not stand for a metric, or only in some places and versions.
bool IsKeyword(std::string_view word);

}  // namespace foresail
