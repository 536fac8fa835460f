#include "exporter/status/filter.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "io/text.h"

namespace foresail {
namespace {

bool HasLabel(const Row& row, std::string_view name, std::string_view value) {
  if (name == "rule" && Lowercase(row.rule->config->name) == value) return true;
  return row.series && std::ranges::any_of(row.series->labels, [&](const Label& label) {
           return Lowercase(label.name) == name && Lowercase(label.value) == value;
         });
}

}  // namespace

Filter::Filter(const std::string& text) {
  static const RE2 term(R"re((?:([\w.]+)\s*=\s*)?(?:"((?:[^"\\]|\\.)*)"?|'([^']*)'?|([^\s,{}"']+)))re");
  static const RE2 escape(R"(\\(.))");
  const std::string lower = Lowercase(text);
  re2::StringPiece rest(lower);
  std::string label;
  std::string double_quoted;
  std::string single_quoted;
  std::string bare;
  while (RE2::FindAndConsume(&rest, term, &label, &double_quoted, &single_quoted, &bare)) {
    RE2::GlobalReplace(&double_quoted, escape, R"(\1)");
    terms_.push_back({label, fmt::format("{}{}{}", double_quoted, single_quoted, bare)});
  }
}

bool Filter::Matches(const Row& row) const {
  if (terms_.empty()) return true;
  const std::string words =
      Lowercase(fmt::format("{}\n{}\n{}\n{}", row.Name(), row.rule->config->name, fmt::join(row.marks, "\n"),
                            row.troubles.empty() ? "" : kTroubleMark));
  return std::ranges::all_of(terms_, [&](const Term& term) {
    return term.label.empty() ? words.find(term.value) != std::string::npos : HasLabel(row, term.label, term.value);
  });
}

}  // namespace foresail
