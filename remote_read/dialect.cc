#include "remote_read/dialect.h"

#include <re2/re2.h>

#include "remote_read/wire/json.h"

namespace foresail {

std::optional<Dialect> DialectOf(std::string_view build_info) {
  // Mimir names itself, and its version is its own. Those of Thanos and Cortex are below 2.
  if (JsonField(build_info, "/data/application")) return std::nullopt;
  int major = 0;
  int minor = 0;
  const std::string version = JsonField(build_info, "/data/version").value_or("");
  if (!RE2::PartialMatch(version, R"(^v?(\d+)\.(\d+))", &major, &minor) || major < 2) return std::nullopt;
  return Dialect{.limits_reach_before_zero = major > 2 || minor >= 51, .left_open = major > 2};
}

}  // namespace foresail
