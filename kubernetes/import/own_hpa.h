#pragma once

#include <string>
#include <vector>

#include "kubernetes/autoscaler.h"
#include "kubernetes/import/lookup.h"
#include "scaling/hpa/own_hpa.h"

namespace foresail {

struct ReplayedLoad {
  std::string expr;  // Empty if it comes from a file.
  TimeGrid grid;
  std::vector<double> values;
  double capacity = 1;
};

// A simulation has only the load, so each metric must be a multiple of that. Prometheus tells whether it is, and which.
OwnHpa InTermsOf(const ReplayedLoad& load, const Autoscaler& autoscaler, Lookup& lookup);

}  // namespace foresail
