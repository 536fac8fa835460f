#include "cli/output_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "io/files.h"
#include "series/error.h"

namespace foresail {

namespace fs = std::filesystem;

void CheckOutputPath(std::string_view flag, const std::string& path, const std::vector<std::string>& others) {
  if (path.empty()) return;
  const auto resolve = [](const std::string& name) {
    std::error_code unresolved;
    return fs::weakly_canonical(fs::absolute(name), unresolved);
  };
  for (const std::string& other : others) {
    if (!other.empty() && resolve(other) == resolve(path)) {
      throw InputError(
          fmt::format("{} {}: the command also uses this file, which would be lost; choose another name", flag, path));
    }
  }
  const fs::path checked = fs::exists(path) ? fs::path(path) : fs::absolute(path).parent_path() / "";
  if (fs::is_directory(path) || access(checked.c_str(), W_OK) != 0) {
    throw InputError(
        fmt::format("{} {}: cannot be written; name a file in a folder that exists and is writable", flag, path));
  }
}

void WriteOutput(const std::string& path, std::string_view content) {
  const fs::file_status status = fs::symlink_status(path);
  if (!fs::exists(status) || fs::is_regular_file(status)) return WriteFileAtomically(path, content);
  if (!(std::ofstream(path, std::ios::binary) << content << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  }
}

}  // namespace foresail
