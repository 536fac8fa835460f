#pragma once

#include <optional>
#include <string_view>

#include "promql/syntax.h"

namespace foresail {

// Throws InputError for what is surely wrong with `expr`. Whatever needs a PromQL engine to tell is left to the server.
void CheckExpr(std::string_view expr);

// Nothing if it is malformed, or not PromQL as we know it.
std::optional<Expr> TryToParse(std::string_view expr);

bool IsScalar(const Expr& expr);

// Whether it is a selector that is named like the result of a recording rule.
bool IsRecorded(const Expr& expr);

// Whether ParseLocalExpr takes it.
bool IsLocalExpr(std::string_view expr);

}  // namespace foresail
