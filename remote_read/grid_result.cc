#include "remote_read/grid_result.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/text.h"
#include "remote_read/wire/excerpt.h"

namespace foresail {
namespace {

constexpr std::size_t kMaxValues = 100'000'000;
constexpr std::size_t kMaxLabelBytes = 16 << 10;

// One label that is not UTF-8 would make Prometheus refuse our whole page, with every other rule's values.
void CheckLabels(const Labels& labels) {
  std::size_t bytes = 0;
  for (const auto& [name, value] : labels) {
    bytes += name.size() + value.size();
    if (bytes > kMaxLabelBytes) {
      throw ReadError(ReadError::Kind::kTooLarge,
                      fmt::format("a series' labels are over the limit of {} KiB at {}; drop that with sum by (...)",
                                  kMaxLabelBytes >> 10, Excerpt(name)));
    }
    if (!IsUtf8(name) || !IsUtf8(value)) {
      throw ReadError(ReadError::Kind::kBrokenReply,
                      fmt::format("the label {} is not UTF-8 text; drop it with sum by (...)", Excerpt(name)), true);
    }
  }
}

}  // namespace

void CheckSeriesCount(std::size_t count, std::size_t max_series) {
  if (count <= max_series) return;
  throw ReadError(ReadError::Kind::kTooLarge, fmt::format("the expression gives more than {} series; aggregate it "
                                                          "with sum by (...), select fewer, or raise max_series",
                                                          max_series));
}

GridResult::Values& GridResult::Row(Labels labels) {
  // Servers send series in order, so a search is seldom needed.
  const auto place = rows_.empty() || rows_.rbegin()->first < labels ? rows_.end() : rows_.lower_bound(labels);
  if (place != rows_.end() && place->first == labels) return place->second;
  CheckSeriesCount(rows_.size() + 1, max_series_);
  CheckLabels(labels);
  const auto count = static_cast<std::size_t>(grid_.count);
  if (count > kMaxValues / (rows_.size() + 1)) {
    throw ReadError(
        ReadError::Kind::kTooLarge,
        fmt::format("the result has over {} values; select fewer series, less history or a longer step", kMaxValues));
  }
  return rows_.try_emplace(place, std::move(labels), Values{std::vector<double>(count, kGap)})->second;
}

void GridResult::Merge(const GridResult& slice) {
  const std::int64_t offset = (slice.grid_.start - grid_.start) / grid_.step;
  for (const auto& [labels, part] : slice.rows_) {
    Values& whole = Row(labels);
    std::copy(part.values.begin(), part.values.end(), whole.values.begin() + offset);
    if (part.terms.empty()) continue;
    whole.terms.resize(whole.values.size());
    std::copy(part.terms.begin(), part.terms.end(), whole.terms.begin() + offset);
  }
}

std::vector<GridSeries> GridResult::Series() && {
  std::vector<GridSeries> series;
  series.reserve(rows_.size());
  while (!rows_.empty()) {
    const auto row = rows_.extract(rows_.begin());
    auto& [values, terms] = row.mapped();
    if (std::all_of(values.begin(), values.end(), [](double value) { return std::isnan(value); })) continue;
    series.push_back({std::move(row.key()), std::move(values), std::move(terms)});
  }
  return series;
}

std::vector<GridSeries> ReadInSlices(const Query& query, std::int64_t max_count,
                                     const std::function<GridResult(const TimeGrid&)>& read_slice) {
  const TimeGrid& grid = query.grid;
  if (grid.count <= max_count) return read_slice(grid).Series();
  GridResult result(grid, query.max_series);
  for (std::int64_t first = 0; first < grid.count; first += max_count) {
    result.Merge(read_slice({grid.At(first), grid.step, std::min(max_count, grid.count - first)}));
  }
  return std::move(result).Series();
}

}  // namespace foresail
