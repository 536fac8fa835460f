#include "io/text.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>

#include <cctype>

namespace foresail {

bool IsUtf8(std::string_view text) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  unsigned character = 0;
  while (stream.Tell() < text.size()) {
    if (!rapidjson::UTF8<>::Decode(stream, &character)) return false;
  }
  return true;
}

std::optional<std::string> DecodeText(std::string_view bytes) {
  // NOLINTBEGIN(clang-analyzer-core.NullDereference): a false finding, inside RapidJSON.
  rapidjson::MemoryStream stream(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(stream);
  // NOLINTEND(clang-analyzer-core.NullDereference)
  rapidjson::StringBuffer text;
  while (input.Peek() != 0) {
    if (input.GetType() == rapidjson::kUTF8) {
      text.Put(static_cast<char>(input.Take()));  // Unchecked, so that a heading in Latin-1 does no harm.
    } else if (!rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>::Transcode(input, text)) {
      return std::nullopt;
    }
  }
  if (stream.Tell() < bytes.size()) return std::nullopt;  // A zero came before the end.
  return std::string(text.GetString(), text.GetSize());
}

std::string_view WithoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\ufeff";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

}  // namespace foresail
