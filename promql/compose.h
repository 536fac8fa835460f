#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "promql/matcher.h"
#include "promql/shape.h"

namespace foresail {

// Labels that a series must have. An empty value means that it must lack the label.
using Selection = std::map<std::string, std::string>;

LabelNames NamesIn(const Selection& selection);

// Such as up{job="web"}. Any name or value stays text.
std::string Selector(std::string_view metric, std::span<const Matcher> matchers);
std::string Selector(std::string_view metric, const Selection& selection);

// `expr` with one more matcher in each of its selectors. Throws InputError if it cannot be parsed.
std::string WithMatcher(const std::string& expr, const Matcher& matcher);

// What follows returns an instant vector that can be an operand of any operator.

// Any PromQL as it is.
std::string Operand(const std::string& expr);

// `expr`, with these labels set on each of its series.
std::string WithLabels(std::string expr, const Selection& labels);

// The series of `expr` that agree with a series of `other`, an operand, on `labels`.
std::string Matching(const std::string& expr, const LabelNames& labels, const std::string& other);

// The series of `expr` that are selected. Where it can, it narrows the selector, so that the rest are never read.
std::string Narrow(const std::string& expr, Selection selection);

}  // namespace foresail
