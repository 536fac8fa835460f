#include "remote_read/skipped_histograms.h"

#include <spdlog/spdlog.h>

namespace foresail {

void SkippedHistograms::Report(const Labels& histogram, const GridResult& rest) {
  const std::string problem = fmt::format(
      "{} is a native histogram, which is no load; count its requests, as in sum(histogram_count(rate(NAME[2m])))",
      histogram.empty() ? "the result" : histogram.ToString());
  if (rest.empty()) throw ReadError(ReadError::Kind::kRejected, problem, true);
  std::call_once(logged_, [&] { spdlog::warn("{}: {}. It is skipped, as any more will be", address_, problem); });
}

}  // namespace foresail
