#pragma once

#include <string>
#include <string_view>

namespace foresail::trace {

// Takes a multiple such as the K of "K req/s" or the Mi of "MiB" off the front of `unit`. Returns 1 if there is none.
double TakeMultiple(std::string_view& unit);

// How the values of a column become a load, in which a rate is per second.
struct Conversion {
  double multiple = 1;
  double seconds = 1;  // That a value is counted over.
  std::string note;    // For the user, unless the values are plainly a load already.

  double Apply(double value) const { return value * multiple / seconds; }
};

// `unit` is what follows the numbers in the cells, and may be empty.
// Throws InputError if it is a rate per something unknown, or if the heading contradicts it.
Conversion ConversionFor(std::string_view unit, std::string_view heading);

}  // namespace foresail::trace
