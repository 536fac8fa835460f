#include "exporter/status/fleet.h"

#include <fmt/format.h>

#include <algorithm>

#include "exporter/status/filter.h"
#include "scaling/explanation.h"
#include "series/hash.h"

namespace foresail {
namespace {

constexpr std::size_t kRowsOnPage = 100;

// The gravest troubles first, and otherwise in the order of the rules and their labels.
std::vector<Row> MatchingRows(const Snapshot& snapshot, const Filter& filter) {
  std::vector<Row> rows;
  const auto consider = [&](Row row) {
    if (filter.Matches(row)) rows.push_back(std::move(row));
  };
  for (const auto& rule : snapshot.rules) {
    if (rule->is_all_elsewhere) continue;
    if (Row own(*rule, nullptr); rule->series.empty() || !own.troubles.empty()) consider(std::move(own));
    for (const SeriesStatus& series : rule->series) consider({*rule, &series});
  }
  std::ranges::stable_sort(rows, {}, [](const Row& row) {
    return row.troubles.empty() ? kTroubleNames.size() : static_cast<std::size_t>(row.troubles.front().kind);
  });
  return rows;
}

web::List Counts(const std::vector<Row>& rows, const View& view) {
  web::List counts;
  const auto add = [&](std::string_view mark, std::string_view words, bool even_if_none) {
    const auto count = std::ranges::count_if(rows, [&](const Row& row) { return mark.empty() || row.Has(mark); });
    if (count == 0 && !even_if_none && mark != view.mark) return;
    counts.emplace_back(web::Fields{{"id", fmt::format("count-{:x}", StableHash(mark))},
                                    {"text", fmt::format("{} {}", count, words)},
                                    {"tone", count == 0 ? "" : ToneOf(mark)},
                                    {"link", View{.filter = view.filter, .mark = std::string(mark)}.Link()},
                                    {"is_chosen", mark == view.mark}});
  };
  add("", "in all", true);
  add(kTroubleMark, "in trouble", true);
  for (const std::string_view mark : kTroubleNames) add(mark, mark, false);
  for (const std::string_view mark : {kBurstMark, NameOf(State::kWarming), NameOf(State::kReady)})
    add(mark, mark, false);
  return counts;
}

std::string Why(const Row& row) {
  // The first of each kind. Its own page has them all.
  std::vector<std::string_view> sentences;
  for (const Trouble* last = nullptr; const Trouble& trouble : row.troubles) {
    if (!last || last->kind != trouble.kind) sentences.push_back(trouble.sentence);
    last = &trouble;
  }
  if (!sentences.empty()) return fmt::to_string(fmt::join(sentences, "\n"));
  if (!row.series) return "It has no series yet.";
  return row.series->explanation.empty() ? row.series->reason : row.series->explanation;
}

web::Fields RowFields(const Row& row) {
  const SeriesStatus unknown;
  const SeriesStatus& series = row.series ? *row.series : unknown;
  const auto count = [](std::optional<int> replicas) { return replicas ? std::to_string(*replicas) : "-"; };
  const std::string link = View{.rule = row.rule->config->name, .series = row.Selector()}.Link();
  return {{"id", fmt::format("row-{:x}", StableHash(link))},
          {"link", link},
          {"name", row.Name()},
          {"labels", row.Selector()},
          {"rule", row.Identity().empty() ? "" : row.rule->config->name},
          {"badges", row.Badges()},
          {"load", series.load ? FormatLoad(*series.load) : "-"},
          {"current", count(series.workload ? series.workload->current : std::nullopt)},
          {"desired", count(series.desired)},
          {"why", Why(row)}};
}

}  // namespace

web::Fields FleetFields(const Snapshot& snapshot, const View& view) {
  std::vector<Row> rows = MatchingRows(snapshot, Filter(view.filter));
  const web::List counts = Counts(rows, view);
  if (!view.mark.empty()) std::erase_if(rows, [&](const Row& row) { return !row.Has(view.mark); });
  const Pager pager({.filter = view.filter, .mark = view.mark, .page = view.page}, rows.size(), kRowsOnPage);
  return {{"title", "Foresail"},
          {"counts", counts},
          {"has_rows", !rows.empty()},
          {"rows", web::ListOf(pager.Of(rows), RowFields)},
          {"pager", pager.Links()}};
}

}  // namespace foresail
