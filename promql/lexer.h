#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace foresail {

struct Token {
  enum class Kind { kWord, kNumber, kString, kSymbol };  // A duration is a number.

  Kind kind;
  std::string text;  // A string's has no quotes or escapes.

  bool Is(std::string_view symbol) const { return kind == Kind::kSymbol && text == symbol; }
};

// Splits any PromQL, dropping comments. Throws InputError if it is too long or too deeply nested, or for unbalanced
// brackets or quotes or a bad escape.
std::vector<Token> Tokenize(std::string_view expr);

}  // namespace foresail
