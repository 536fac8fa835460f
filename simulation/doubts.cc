#include "simulation/doubts.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/samples.h"

namespace foresail {
namespace {

constexpr Duration kLongestStep = std::chrono::hours(1);  // As CheckStep has it.

}  // namespace

Duration UsualSpacing(const Trace& trace) {
  const auto& samples = trace.samples;
  if (samples.size() < 3) return {};
  std::vector<Duration> spacings;
  for (std::size_t i = 1; i < samples.size(); ++i) spacings.push_back(samples[i].time - samples[i - 1].time);
  std::sort(spacings.begin(), spacings.end());
  const Duration median = spacings[spacings.size() / 2];
  const Duration minutes = std::chrono::round<std::chrono::minutes>(median);
  if (20 * std::chrono::abs(median - minutes) <= median) return minutes;
  return std::chrono::round<std::chrono::seconds>(median);
}

Duration StepThatSuits(const Trace& trace, Duration finest) {
  return std::clamp(UsualSpacing(trace), finest, kLongestStep);
}

std::vector<std::string> DoubtsAbout(const Trace& trace, Duration step) {
  constexpr std::int64_t kRisesPerFallOfCounter = 100;
  const auto& samples = trace.samples;
  std::vector<std::string> doubts = trace.notes;
  if (const auto invalid =
          std::count_if(samples.begin(), samples.end(), [](const auto& s) { return !IsLoad(s.value); })) {
    doubts.push_back(fmt::format("{} values are negative or absurdly large, which no load is; they are gaps", invalid));
  }
  if (samples.size() < 3) return doubts;

  std::int64_t rises = 0;
  std::int64_t falls = 0;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    rises += samples[i].value > samples[i - 1].value ? 1 : 0;
    falls += samples[i].value < samples[i - 1].value ? 1 : 0;
    if (2 * (samples[i].time - samples[i - 1].time) > samples.back().time - samples.front().time) {
      doubts.push_back(fmt::format("it has nothing from {} to {}, which is most of its span; look for a stray date",
                                   FormatTime(samples[i - 1].time), FormatTime(samples[i].time)));
    }
  }
  if (rises > kRisesPerFallOfCounter * (falls + 1)) {
    doubts.emplace_back("its values hardly ever fall, like a counter's; the load is a counter's rate()");
  }
  if (const Duration usual = UsualSpacing(trace); usual >= 2 * step) {
    const std::string remedy =
        usual <= kLongestStep
            ? fmt::format("--step {} would suit it", FormatDuration(usual))
            : fmt::format("export a sample at least every {}, the longest step", FormatDuration(kLongestStep));
    doubts.push_back(fmt::format("its samples are {} apart, so most steps of {} are gaps; {}", FormatDuration(usual),
                                 FormatDuration(step), remedy));
  }
  return doubts;
}

}  // namespace foresail
