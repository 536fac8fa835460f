#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "series/series.h"

namespace foresail {

// Finds the series of a second query that belong to a series of the load: those that agree with it on `match_on`, or
// without that on all the load's labels.
class Join {
 public:
  // What one series with no labels at all, such as a scalar, stands for.
  enum class Unlabelled { kEveryLoad, kOnlyItsMatch };

  Join(std::vector<GridSeries> series, std::vector<std::string> match_on, Unlabelled unlabelled);

  std::span<const GridSeries* const> Matches(const Labels& load);

  // Why `load` does not have exactly one match, and what to do about it.
  std::string DescribeMismatch(const Labels& load);

 private:
  using Index = std::vector<const GridSeries*>;  // In order of their values for some labels.

  const std::string* LabelOnNeitherSide(const Labels& load) const;

  std::vector<GridSeries> series_;
  std::vector<std::string> match_on_;
  std::vector<std::string> unused_names_;  // Those of match_on that none of the series has.
  bool shared_;
  std::map<std::vector<std::string>, Index> indexes_;  // For each set of label names that was matched on.
};

}  // namespace foresail
