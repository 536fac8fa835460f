#pragma once

#include <fmt/format.h>

#include <functional>
#include <memory>

#include "kubernetes/document.h"
#include "kubernetes/warnings.h"
#include "series/error.h"
#include "series/time.h"

namespace foresail {

inline Duration Within(std::string_view flag, Duration value, Duration least, Duration most) {
  if (value >= least && value <= most) return value;
  throw InputError(fmt::format("{} cannot be {}; write a duration from {} to {}", flag, FormatDuration(value),
                               FormatDuration(least), FormatDuration(most)));
}

// Nothing reaches standard output unless all of it does, as it may be piped to kubectl. Warnings explain a refusal too.
template <typename Options>
std::function<int()> Printing(const std::shared_ptr<Options>& options,
                              std::vector<Yaml> (*generate)(const Options&, Warnings&)) {
  return [options, generate] {
    Warnings warnings;
    try {
      fmt::print("{}", JoinDocuments(generate(*options, warnings)));
    } catch (const InputError&) {
      fmt::print(stderr, "{}", warnings.Text());
      throw;
    }
    fmt::print(stderr, "{}", warnings.Text());
    return 0;
  };
}

}  // namespace foresail
