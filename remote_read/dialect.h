#pragma once

#include <optional>
#include <string_view>

namespace foresail {

// Where versions of Prometheus give different answers. The defaults are the latest.
struct Dialect {
  // From 2.51, rate() limits how far it reaches back before it stops at the counter's zero, and not after.
  bool limits_reach_before_zero = true;
  // From 3.0, a sample on the left edge of a range or a lookback is outside it.
  bool left_open = true;

  bool operator==(const Dialect&) const = default;
};

// From the reply to /api/v1/status/buildinfo. Nothing unless the server is Prometheus 2 or later.
std::optional<Dialect> DialectOf(std::string_view build_info);

}  // namespace foresail
