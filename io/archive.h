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

// Throws std::exception if the bytes end too soon.
void FromBytes(std::string bytes, auto&... values) {
  std::istringstream stream(std::move(bytes));
  cereal::BinaryInputArchive archive(stream);
  archive(values...);
}

}  // namespace foresail
