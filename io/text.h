#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace foresail {

bool IsUtf8(std::string_view text);

// The text of a file in UTF-8, UTF-16 or UTF-32, without its byte-order mark. Nothing if it is not text.
std::optional<std::string> DecodeText(std::string_view bytes);

std::string_view WithoutByteOrderMark(std::string_view text);

// Of ASCII letters only.
std::string Lowercase(std::string_view text);

}  // namespace foresail
