#pragma once

#include <string>
#include <string_view>

namespace foresail {

// Safe between tags and inside a quoted attribute.
inline std::string EscapeHtml(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += "&#" + std::to_string(c) + ';';
    }
  }
  return escaped;
}

}  // namespace foresail
