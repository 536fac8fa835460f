#pragma once

#include <mutex>
#include <string>

#include "remote_read/grid_result.h"

namespace foresail {

// A native histogram is no load, and is left out of a result. This says so. Thread-safe.
class SkippedHistograms {
 public:
  explicit SkippedHistograms(std::string address) : address_(std::move(address)) {}

  // Throws ReadError if that has left nothing, and otherwise logs it once.
  void Report(const Labels& histogram, const GridResult& rest);

 private:
  std::string address_;
  std::once_flag logged_;
};

}  // namespace foresail
