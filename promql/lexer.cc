#include "promql/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdint>

#include "series/error.h"

namespace foresail {
namespace {

constexpr std::size_t kMaxExprBytes = 16 << 10;
constexpr std::size_t kMaxNesting = 64;
constexpr std::string_view kOpeners = "([{";
constexpr std::string_view kClosers = ")]}";
constexpr std::array<std::string_view, 6> kPairs{"!=", "=~", "!~", "==", "<=", ">="};
constexpr auto kNowhere = std::string_view::npos;

void AppendUtf8(std::uint32_t code, std::string& text) {
  const int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  const std::uint32_t lead = tail == 0 ? 0 : 0xff80U >> tail;
  text += static_cast<char>(lead | code >> (6 * tail));
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

class Lexer {
 public:
  explicit Lexer(std::string_view expr) : rest_(expr) {}

  std::vector<Token> Run() {
    std::vector<Token> tokens;
    while (!rest_.empty()) {
      if (std::isspace(static_cast<unsigned char>(rest_.front()))) {
        Take(1);
      } else if (rest_.front() == '#') {
        Take(rest_.find('\n'));
      } else {
        tokens.push_back(Next());
      }
    }
    if (!expected_.empty()) {
      throw InputError(
          fmt::format("a {} is never closed; add the {}", kOpeners[kClosers.find(expected_.back())], expected_.back()));
    }
    return tokens;
  }

 private:
  std::string_view Take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // Letters, digits and any of `others`.
  std::string TakeRun(std::string_view others) {
    const auto* end = std::find_if_not(rest_.begin(), rest_.end(), [&](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) || others.find(c) != kNowhere;
    });
    return std::string(Take(end - rest_.begin()));
  }

  Token Next() {
    const char c = rest_.front();
    const bool in_range = expected_.ends_with(']');  // Where a colon starts a subquery's step.
    if (c == '"' || c == '\'' || c == '`') return {Token::Kind::kString, TakeString()};
    if (std::isdigit(static_cast<unsigned char>(c)) || c == '.') return {Token::Kind::kNumber, TakeNumber()};
    if (std::string word = TakeRun(in_range ? "_" : "_:"); !word.empty()) return {Token::Kind::kWord, std::move(word)};
    Balance(c);
    const bool is_pair = std::find(kPairs.begin(), kPairs.end(), rest_.substr(0, 2)) != kPairs.end();
    return {Token::Kind::kSymbol, std::string(Take(is_pair ? 2 : 1))};
  }

  std::string TakeNumber() {
    std::string number = TakeRun(".");
    const bool in_exponent = (number.ends_with('e') || number.ends_with('E')) && !number.starts_with("0x");
    if (!in_exponent || !(rest_.starts_with('-') || rest_.starts_with('+'))) return number;
    number += Take(1);
    return number + TakeRun("");
  }

  void Balance(char c) {
    if (const auto kind = kOpeners.find(c); kind != kNowhere) {
      expected_ += kClosers[kind];
      if (expected_.size() > kMaxNesting) {
        throw InputError(
            fmt::format("the expression is nested over {} deep; move parts of it to recording rules", kMaxNesting));
      }
    } else if (kClosers.find(c) != kNowhere) {
      if (expected_.empty()) throw InputError(fmt::format("a {} closes nothing; remove it", c));
      if (expected_.back() != c)
        throw InputError(fmt::format("found {} where {} is due; balance the brackets", c, expected_.back()));
      expected_.pop_back();
    }
  }

  std::string TakeString() {
    const char quote = Take(1).front();
    const bool raw = quote == '`';
    std::string text;
    while (!rest_.empty() && (raw || rest_.front() != '\n')) {
      const char c = Take(1).front();
      if (c == quote) return text;
      if (c == '\\' && !raw && !rest_.empty()) {
        TakeEscape(quote, text);
      } else {
        text += c;
      }
    }
    throw InputError(fmt::format("a string is never closed; add the {}", quote));
  }

  // Those of Go.
  void TakeEscape(char quote, std::string& text) {
    constexpr std::string_view kLetters = "abfnrtv\\";
    constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\";
    const char letter = rest_.front();
    const auto number = [&](std::size_t digits, int base, std::uint32_t max) {
      const std::string_view field = Take(digits);
      std::uint32_t code = 0;
      const char* end = std::from_chars(field.data(), field.data() + field.size(), code, base).ptr;
      if (end != field.data() + digits || code > max) {
        throw InputError(fmt::format(
            "\\{} is not a valid escape in a string; double the backslash, or quote with backticks", letter));
      }
      return code;
    };
    if (const auto index = kLetters.find(letter); index != kNowhere || letter == quote) {
      Take(1);
      text += letter == quote ? quote : kMeanings[index];
    } else if (letter == 'x') {
      Take(1);
      text += static_cast<char>(number(2, 16, 0xff));
    } else if (letter == 'u' || letter == 'U') {
      Take(1);
      AppendUtf8(number(letter == 'u' ? 4 : 8, 16, 0x10ffff), text);
    } else {
      text += static_cast<char>(number(3, 8, 0xff));
    }
  }

  std::string_view rest_;
  std::string expected_;  // The closing brackets that are due, innermost last.
};

}  // namespace

std::vector<Token> Tokenize(std::string_view expr) {
  if (expr.size() > kMaxExprBytes) {
    throw InputError(fmt::format("the expression is over the limit of {} KiB; move parts of it to recording rules",
                                 kMaxExprBytes >> 10));
  }
  return Lexer(expr).Run();
}

}  // namespace foresail
