#pragma once

#include <filesystem>
#include <fstream>
#include <memory>
#include <string>

#include "io/files.h"

namespace foresail {

// The files of a Storage. The fault simulation puts a worse disk in its place. Thread-safe; failures throw.
class Disk {
 public:
  virtual ~Disk() = default;

  // Null if there is no such file.
  virtual std::unique_ptr<std::istream> Open(const std::filesystem::path& path) {
    return std::filesystem::exists(path) ? std::make_unique<std::ifstream>(path, std::ios::binary) : nullptr;
  }

  // As WriteFileAtomically.
  virtual void Write(const std::filesystem::path& path, const std::function<std::string()>& next_piece) {
    std::filesystem::create_directories(path.parent_path());
    WriteFileAtomically(path, next_piece);
  }

  virtual void Rename(const std::filesystem::path& from, const std::filesystem::path& to) {
    std::filesystem::rename(from, to);
  }
};

}  // namespace foresail
