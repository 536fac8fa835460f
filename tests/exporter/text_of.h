#pragma once

#include "exporter/body.h"

namespace foresail {

inline std::string TextOf(Body body) {
  std::string text;
  while (!body.empty()) text += body.Take();
  return text;
}

}  // namespace foresail
