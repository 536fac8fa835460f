#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kubernetes/warnings.h"
#include "remote_read/source.h"

namespace foresail {

// Asks Prometheus what an autoscaler does not say. With no server, or once it has failed, nothing is known.
class Lookup {
 public:
  Lookup(SeriesSource* server, Warnings& warnings) : server_(server), warnings_(warnings) {}

  bool has_server() const { return server_ != nullptr; }
  const std::string& failure() const { return failure_; }  // Why it no longer has one.

  std::vector<GridSeries> Read(const std::string& expr, const TimeGrid& grid);

  // Every `step` of the last `span`, up to now.
  std::vector<GridSeries> History(const std::string& expr, Duration span, Duration step);

  // The latest value in the last hours, of the first series.
  std::optional<double> Value(const std::string& expr);
  std::optional<double> ValueNow(const std::string& expr);

  // The first of these that has had a series in the last hours. With no server, the first of all.
  std::optional<std::string> FirstFound(std::span<const std::string> exprs);
  bool MayHave(const std::string& expr) { return FirstFound({&expr, 1}).has_value(); }

  // The shortest range in which these series have two samples at any moment.
  Duration RateRange(const std::vector<Matcher>& selector);

 private:
  template <typename Question>
  auto Ask(const Question& question) -> decltype(question());

  SeriesSource* server_;
  Warnings& warnings_;
  std::string failure_;
};

}  // namespace foresail
