#pragma once

#include <string>
#include <string_view>

#include "inference/training/trained.h"

namespace foresail {

// docs/reference/storage.md gives the bytes.
struct ModelFile {
  Trained trained;
  std::uint64_t source = 0;  // A hash of what it was trained on, which tells a changed rule from the same one.

  bool operator==(const ModelFile&) const = default;
};

inline constexpr std::size_t kLargestModelFile = 64 << 20;

std::string EncodeModelFile(const ModelFile& file);

// Throws InputError if the bytes are not a whole model of a version that we know.
ModelFile DecodeModelFile(std::string_view bytes);

}  // namespace foresail
