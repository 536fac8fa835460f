#include "io/address.h"

#include <re2/re2.h>

namespace foresail {

std::optional<Address> ParseAddress(std::string_view text) {
  static const RE2 shape(R"((|[[:alnum:]][\w.-]{0,252}|\[[[:xdigit:]:.]+\]):(\d{1,5}))");
  Address address;
  return RE2::FullMatch(text, shape, &address.host, &address.port) ? std::optional(address) : std::nullopt;
}

}  // namespace foresail
