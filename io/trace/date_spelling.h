#pragma once

#include <string>
#include <string_view>

namespace foresail::trace {

struct PlainDate {
  std::string text;       // The date, then perhaps a clock with colons, AM or PM, and an offset, with a space between.
  std::string zone_name;  // Such as CET, if it stood in place of an offset.
};

// Respells a date as browsers and portals print it, so that a few formats cover them all. It does not check the date.
PlainDate Respell(std::string_view printed);

// Whether `text` holds something like 9:30.
bool HasClock(std::string_view text);

}  // namespace foresail::trace
