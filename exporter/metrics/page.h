#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "exporter/body.h"
#include "exporter/metrics/catalogue.h"
#include "series/labels.h"

namespace foresail {

// Gathers samples, in any order, into a /metrics page.
class MetricsPage {
 public:
  // A value that is absent or not finite is left out.
  void Add(const metric::Info& metric, const Labels& labels, std::optional<double> value,
           std::initializer_list<Label> more_labels = {});

  Body Text() &&;

 private:
  std::map<std::string, Body, std::less<>> families_;
  // Of the sample in hand.
  std::vector<const Label*> sorted_;
  std::string line_;
};

}  // namespace foresail
