#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace foresail {

struct Address {
  std::string host;  // May be empty. An IPv6 address keeps its brackets.
  std::uint16_t port = 0;
};

// Nothing unless the text is [HOST]:PORT.
std::optional<Address> ParseAddress(std::string_view text);

}  // namespace foresail
