#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace foresail {

// Throws InputError, naming the path and the cause, if the file cannot be read or is over `max_bytes` long.
std::string ReadFile(const std::filesystem::path& path, std::size_t max_bytes);

// After a crash the path holds either the old content or the new. Throws std::system_error.
void WriteFileAtomically(const std::filesystem::path& path, std::string_view content);

// The same, a piece at a time until one is empty. If `next_piece` throws, the old content stays.
void WriteFileAtomically(const std::filesystem::path& path, const std::function<std::string()>& next_piece);

}  // namespace foresail
