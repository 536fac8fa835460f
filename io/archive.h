#pragma once

#define CEREAL_SERIALIZE_FUNCTION_NAME Persist

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace foresail {

// Values as bytes, in the order in which their Persist members list them. Nothing in the bytes says what they are.
std::string ToBytes(const auto&... values) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive archive(stream);
  archive(values...);
  return std::move(stream).str();
}

// Bytes that are being read. No list in them can have more items than they have bytes.
struct ArchiveReader : cereal::BinaryInputArchive {
  explicit ArchiveReader(std::istringstream& stream) : BinaryInputArchive(stream), size(stream.view().size()) {}

  std::size_t size;
};

// Throws cereal::Exception if the bytes end too soon.
void FromBytes(std::string bytes, auto&... values) {
  std::istringstream stream(std::move(bytes));
  ArchiveReader archive(stream);
  archive(values...);
}

}  // namespace foresail

namespace cereal {

// cereal's own would copy any byte into a bool.
inline void load(BinaryInputArchive& archive, bool& flag) {  // NOLINT(readability-identifier-naming)
  std::uint8_t byte = 0;
  archive.loadBinary(&byte, sizeof byte);
  if (byte > 1) throw Exception("a flag is neither set nor clear");
  flag = byte == 1;
}

// cereal calls this once it has read a list's length, and would next allocate that much.
template <typename Size>
void epilogue(BinaryInputArchive& archive, const SizeTag<Size>& length) {  // NOLINT(readability-identifier-naming)
  if (length.size > dynamic_cast<foresail::ArchiveReader&>(archive).size) throw Exception("a list is too long");
}

}  // namespace cereal
