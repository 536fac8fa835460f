#pragma once

#include <span>
#include <string>

#include "promql/syntax.h"

namespace foresail {

// In all of these, any name or value stays text.

std::string WriteExpr(const Expr& expr);

// Such as up{job="web"}. The metric's name may be among the matchers.
std::string WriteSelector(std::span<const Matcher> matchers);

// Such as sum by (job) (operand).
std::string WriteAggregation(std::string_view name, const Grouping& grouping, std::string_view operand);

// Such as (job, "k8s.pod").
std::string WriteLabelList(std::span<const std::string> names);

}  // namespace foresail
