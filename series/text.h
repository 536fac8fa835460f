#pragma once

#include <string>
#include <string_view>

namespace foresail {

bool IsUtf8(std::string_view text);

std::string_view WithoutByteOrderMark(std::string_view text);

// Of ASCII letters only.
std::string Lowercase(std::string_view text);

}  // namespace foresail
