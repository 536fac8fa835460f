#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "series/error.h"

namespace foresail::trace {

// An InputError that knows its line, and leaves naming the file to the caller.
class LineError : public InputError {
 public:
  LineError(int line, const std::string& message) : InputError(message), line_(line) {}
  int line() const { return line_; }

 private:
  int line_;
};

struct Cell {
  int line = 0;
  std::string text;
};

struct Row {
  int line = 0;  // Where the row begins.
  std::vector<std::string> cells;

  // A short row has empty cells at its end.
  std::string_view operator[](std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

// Takes the first line off `text`, and returns it without its line end.
std::string_view TakeLine(std::string_view& text);

// Calls `visit` for each row that has any content, until it returns false. Cells come without the space around them.
// Throws LineError for a quote that is never closed.
void ForEachRow(std::string_view text, char separator, const std::function<bool(const Row&)>& visit);

// `text` in quotes, cut to a length that suits a message.
std::string Quoted(std::string_view text);

}  // namespace foresail::trace
