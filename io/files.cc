#include "io/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include "series/error.h"

namespace foresail {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

}  // namespace

std::string ReadFile(const std::filesystem::path& path, std::size_t max_bytes) {
  const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string content;
  std::array<char, 1 << 16> block{};
  while (const std::size_t size = file ? std::fread(block.data(), 1, block.size(), file.get()) : 0) {
    content.append(block.data(), size);
    if (content.size() > max_bytes) {
      throw InputError(fmt::format("{}: is over the limit of {} KiB; check the path, or make the file smaller",
                                   path.string(), max_bytes >> 10));
    }
  }
  if (!file || std::ferror(file.get())) {
    throw InputError(fmt::format("{}: cannot be read: {}; check the path and its permissions", path.string(),
                                 std::generic_category().message(errno)));
  }
  return content;
}

void WriteFileAtomically(const std::filesystem::path& path, std::string_view content) {
  WriteFileAtomically(path, [&] { return std::string(std::exchange(content, {})); });
}

void WriteFileAtomically(const std::filesystem::path& path, const std::function<std::string()>& next_piece) {
  const std::string draft = path.string() + ".tmp";
  const auto require = [&](bool done) {
    const int cause = errno;
    if (!done) throw std::system_error(cause, std::generic_category(), "cannot write " + path.string());
  };
  try {
    const File file(std::fopen(draft.c_str(), "wbe"), std::fclose);
    require(file != nullptr);
    for (std::string piece = next_piece(); !piece.empty(); piece = next_piece()) {
      require(std::fwrite(piece.data(), 1, piece.size(), file.get()) == piece.size());
    }
    require(std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0 &&
            std::rename(draft.c_str(), path.c_str()) == 0);
  } catch (...) {
    std::remove(draft.c_str());
    throw;
  }
}

}  // namespace foresail
