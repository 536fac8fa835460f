#pragma once

#include <map>
#include <sstream>
#include <system_error>

#include "bench/faults/schedule.h"
#include "rules/live/disk.h"

namespace foresail::faults {

// Files in memory. A torn write reports success and keeps half, as after a power cut on a disk that ignores fsync.
class FakeDisk final : public Disk {
 public:
  // Both must outlive it.
  FakeDisk(const Schedule& schedule, const Timestamp& now) : schedule_(schedule), now_(now) {}

  std::unique_ptr<std::istream> Open(const std::filesystem::path& path) override {
    if (Has(Kind::kLostDisk)) files_.erase(path);
    const auto file = files_.find(path);
    return file == files_.end() ? nullptr : std::make_unique<std::istringstream>(file->second);
  }

  void Write(const std::filesystem::path& path, const std::function<std::string()>& next_piece) override {
    RefuseIfFull();
    std::string content;
    for (std::string piece = next_piece(); !piece.empty(); piece = next_piece()) content += piece;
    files_[path] = Has(Kind::kTornWrite) ? content.substr(0, content.size() / 2) : content;
  }

  void Rename(const std::filesystem::path& from, const std::filesystem::path& to) override {
    RefuseIfFull();
    files_[to] = std::move(files_.extract(from).mapped());
  }

 private:
  bool Has(Kind kind) const { return schedule_.Find(kind, kEveryRule, now_); }

  void RefuseIfFull() const {
    if (Has(Kind::kFullDisk)) throw std::system_error(std::make_error_code(std::errc::no_space_on_device));
  }

  const Schedule& schedule_;
  const Timestamp& now_;
  std::map<std::filesystem::path, std::string> files_;
};

}  // namespace foresail::faults
