#include "io/trace/csv.h"

#include <csv.h>

#include <algorithm>
#include <cctype>

namespace foresail::trace {
namespace {

// Takes one line at a time, because libcsv does not count them.
class RowParser {
 public:
  explicit RowParser(char separator) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, separator);
  }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;
  ~RowParser() { csv_free(&parser_); }

  // Returns whether the line completed a row.
  bool Add(std::string_view text, int line) {
    if (complete_) {
      row_.line = line;
      row_.cells.clear();
    }
    // A stray quote is harmless within a line, as in up{job="web"}, but across lines it could swallow rows.
    csv_set_opts(&parser_, CSV_REPALL_NL | (complete_ ? 0 : CSV_STRICT));
    complete_ = false;
    if (!Parse(text) || !Parse("\n")) RefuseQuote();
    return complete_;
  }

  void Finish() const {
    if (!complete_) RefuseQuote();
  }

  const Row& row() const { return row_; }

 private:
  bool Parse(std::string_view text) {
    return csv_parse(&parser_, text.data(), text.size(), OnCell, OnRowEnd, this) == text.size();
  }

  static void OnCell(void* data, std::size_t size, void* self) {
    std::string_view cell(static_cast<const char*>(data), size);
    cell.remove_prefix(std::min(cell.find_first_not_of(' '), cell.size()));
    static_cast<RowParser*>(self)->row_.cells.emplace_back(cell.substr(0, cell.find_last_not_of(' ') + 1));
  }

  static void OnRowEnd(int /*terminator*/, void* self) { static_cast<RowParser*>(self)->complete_ = true; }

  [[noreturn]] void RefuseQuote() const {
    throw LineError(row_.line, "a quote opens here and is not closed; close or remove it");
  }

  csv_parser parser_{};
  Row row_;
  bool complete_ = true;
};

}  // namespace

std::string_view TakeLine(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

void ForEachRow(std::string_view text, char separator, const std::function<bool(const Row&)>& visit) {
  RowParser parser(separator);
  for (int line = 1; !text.empty(); ++line) {
    if (!parser.Add(TakeLine(text), line)) continue;
    if (!std::ranges::all_of(parser.row().cells, &std::string::empty) && !visit(parser.row())) return;
  }
  parser.Finish();
}

std::string Quoted(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return '"' + shown + (text.size() > kLongest ? "...\"" : "\"");
}

}  // namespace foresail::trace
