#include "exporter/status/filter.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/text.h"

namespace foresail {

Filter::Filter(const std::string& text) {
  constexpr std::size_t kMostTerms = 16;
  static const RE2 metric_name(R"(^\s*[\w:]+\{)");
  static const RE2 term(R"re((?:([\w.]+)\s*(=~|!~|!=|=)\s*)?(?:"((?:[^"\\]|\\.)*)"?|'([^']*)'?|([^\s,{}"']+)))re");
  static const RE2 escape(R"(\\(.))");
  RE2::Options lenient(RE2::Quiet);
  lenient.set_case_sensitive(false);
  std::string terms = text;
  RE2::Replace(&terms, metric_name, "");
  re2::StringPiece rest(terms);
  std::string label;
  std::string relation;
  std::string double_quoted;
  std::string single_quoted;
  std::string bare;
  while (words_.size() + matchers_.size() < kMostTerms &&
         RE2::FindAndConsume(&rest, term, &label, &relation, &double_quoted, &single_quoted, &bare)) {
    RE2::GlobalReplace(&double_quoted, escape, R"(\1)");
    const std::string value = fmt::format("{}{}{}", double_quoted, single_quoted, bare);
    if (label.empty()) {
      words_.push_back(Lowercase(value));
    } else {
      lenient.set_literal(!relation.ends_with('~'));
      matchers_.push_back({label, relation.starts_with('!'), std::make_unique<RE2>(value, lenient)});
    }
  }
}

bool Filter::Matches(const Row& row) const {
  const auto meets = [&](const Matcher& matcher) {
    const std::string value =
        matcher.label == "rule" ? row.rule->config->name : std::string(row.Identity().Get(matcher.label));
    return RE2::FullMatch(value, *matcher.pattern) != matcher.is_negated;
  };
  if (!std::ranges::all_of(matchers_, meets)) return false;
  if (words_.empty()) return true;
  const std::string text = Lowercase(fmt::format("{}\n{}\n{}\n{}", row.Name(), row.rule->config->name,
                                                 fmt::join(row.marks, "\n"), row.troubles.empty() ? "" : kTroubleMark));
  return std::ranges::all_of(words_, [&](const std::string& word) { return text.find(word) != std::string::npos; });
}

}  // namespace foresail
