#include "inference/features/mlp_input.h"

#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "inference/features/sums.h"
#include "series/vectorised.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using Values = std::span<const float>;

constexpr std::size_t kWindow = 96;
constexpr std::size_t kStepsReadClosely = 64;
constexpr std::size_t kCoarseSpan = 16;
constexpr std::size_t kCoarseSpans = 24;
constexpr std::size_t kChangesRead = 12;
constexpr std::size_t kSeasonStepsRead = 8;
constexpr int kInputStepsRead = 32;
constexpr int kSummaryOfLoad = 306;
constexpr std::size_t kMoveLag = Habits::kLags.front();
constexpr float kFarthestLevel = 30;
constexpr float kLargestValue = 1e5;

// Unlike a partial sort, counting has no branch to mispredict. Each value that is tried narrows the range to try.
float Median(Values values) {
  float too_low = -std::numeric_limits<float>::infinity();
  float median = std::numeric_limits<float>::infinity();
  for (const float tried : values) {
    if (tried <= too_low || tried >= median) continue;
    int not_above = 0;
    for (const float value : values) not_above += value <= tried ? 1 : 0;
    (not_above > std::ssize(values) / 2 ? median : too_low) = tried;
  }
  return median;
}

MlpInput::Smoothings SmoothingsOf(Values past) {
  MlpInput::Smoothings levels{past.last(2).front(), past.last(3).front(), Mean(past.last(4)),
                              Mean(past.last(8)),   Mean(past.last(16)),  Mean(past.last(SeasonPath::kPast))};
  for (float& level : levels) level -= past.back();
  return levels;
}

// Near the identity for small values, and a fourth root for large ones. Unlike a logarithm, it is vectorised.
void Squash(std::span<float> values) {
  for (float& value : values) {
    const float root = std::sqrt(1 + std::abs(value) / 2);
    value /= root * std::sqrt(root);
  }
}

// Fills a row of features from its start.
class Writer {
 public:
  explicit Writer(std::span<float> row) : rest_(row) {}

  void Add(float value) { Take(1).front() = value; }
  void Add(Values values) { std::ranges::copy(values, Take(values.size()).begin()); }
  // Of a size that is about 1 in the origin's units.
  void AddLog(float size) { Add(std::log(size + 0.02F)); }

 private:
  std::span<float> Take(std::size_t count) {
    if (rest_.size() < count) throw std::logic_error("the MLP's input has outgrown its row");
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }

  std::span<float> rest_;
};

// What the clock says of a step. The origins of a batch have most of their steps in common, so it remembers some.
class ClockFeatures {
 public:
  explicit ClockFeatures(Duration step) : step_(step) { times_.fill(Duration::min()); }

  Values At(StepIndex step, Duration offset) {
    const Duration time = StartOf(step, step_).time_since_epoch() + offset;
    const std::size_t slot = static_cast<std::uint64_t>(step) % kSlots;
    if (std::exchange(times_[slot], time) == time) return features_[slot];
    Writer row(features_[slot]);
    // Jobs start at round times.
    for (const Duration round : {5min, 30min, 60min}) row.Add(time % round < step_ ? 1 : 0);
    for (const Duration period : {1h, 24h}) {
      const auto angle = static_cast<float>(2 * std::numbers::pi * Seconds(time % period) / Seconds(period));
      row.Add(std::array{std::sin(angle), std::cos(angle)});
    }
    return features_[slot];
  }

 private:
  static constexpr std::size_t kSlots = 2 * std::size_t{MlpInput::kStretch};

  Duration step_;
  std::array<Duration, kSlots> times_{};
  std::array<std::array<float, 7>, kSlots> features_{};
};

// The load and its seasons at one origin, in that origin's units.
class Scene {
 public:
  Scene(const ForecastSettings& settings, Origin origin, int stretch)
      : origin_(origin),
        step_(settings.step),
        skipped_(stretch * MlpInput::kStretch),
        paths_(TraceSeasons(origin, step_, skipped_)) {
    origin.series->load.Copy(origin.step + 1 - std::ssize(loads_), loads_);
    known_ = origin.CopyWindow(std::span(loads_).last(kWindow));
    BridgeGaps(loads_);
    scale_ = {loads_.back(), Unit()};
    Rescale();
    for (std::size_t i = 0; i < paths_.size(); ++i) levels_of_seasons_[i] = Mean(PastOf(paths_[i]).last(4));
  }

  MlpInput::Ingredients Ingredients() const {
    const Habits& habits = origin_.series->habits;
    const auto near = [&](float load) {
      return habits.steps > 0 ? std::clamp(InUnits(load), -kFarthestLevel, kFarthestLevel) : 0;
    };
    MlpInput::Ingredients ingredients{
        .scale = scale_,
        .of_load = SmoothingsOf(loads_),
        .levels = {Median(Known(5)), Median(Known(kWindow)), near(habits.levels[0]), near(habits.levels[1])}};
    for (std::size_t i = 0; i < paths_.size(); ++i) ingredients.of_seasons[i] = SmoothingsOf(PastOf(paths_[i]));
    return ingredients;
  }

  void Summarise(const MlpInput::Ingredients& ingredients, Writer& row) const {
    SummariseLoad(row);
    row.Add(ingredients.of_load);
    row.Add(ingredients.levels);
    SummariseHabits(row);
    for (std::size_t season = 0; season < paths_.size(); ++season) SummariseSeason(season, row);
    const LocalClock& clock = origin_.series->clock;
    const auto today = std::chrono::floor<std::chrono::days>(clock.At(StartOf(origin_.step + skipped_, step_)));
    const bool is_off = clock.calendar.IsDayOff(today);
    row.Add(is_off ? 2 : 0);
    row.Add(is_off == clock.calendar.IsDayOff(today - std::chrono::days(1)) ? 0 : 2);
    row.Add(std::log(static_cast<float>(Seconds(step_) / 60)) / 2);
    row.Add(std::log1p(static_cast<float>(skipped_) / MlpInput::kStretch));
  }

  MlpInput::SeasonChanges ChangesUntil(int step) const {
    MlpInput::SeasonChanges changes{};
    for (std::size_t i = 0; i < paths_.size(); ++i) {
      changes[i] = paths_[i].usual[SeasonPath::kPast + step] - paths_[i].usual[SeasonPath::kPast - 1];
    }
    return changes;
  }

  void DescribeStep(int step, ClockFeatures& clock, Writer& row) const {
    const std::size_t at = SeasonPath::kPast + step;
    for (std::size_t i = 0; i < paths_.size(); ++i) {
      const SeasonPath& path = paths_[i];
      const float usual = path.usual[at];
      for (const float feature : {usual - levels_of_seasons_[i], usual - path.usual[at - 1], path.usual[at + 1] - usual,
                                  path.highest[at] - usual, usual - path.lowest[at]}) {
        row.Add(feature);
      }
    }
    for (int one = 0; one < MlpInput::kStretch; ++one) row.Add(one == step ? 1 : 0);
    row.Add(std::log(static_cast<float>(1 + skipped_ + step)) - 1.5F);
    row.Add(clock.At(origin_.step + 1 + skipped_ + step, clock_offset_));
  }

 private:
  static Values PastOf(const SeasonPath& path) { return Values(path.usual).first(SeasonPath::kPast); }
  Values Known(std::size_t most) const { return Values(loads_).last(std::clamp<std::size_t>(known_, 1, most)); }
  float InUnits(float load) const { return std::clamp(scale_.Normalise(load), -kLargestValue, kLargestValue); }

  // The long run and the seasons are part of it, or a ramp after a quiet night would be out of all proportion.
  float Unit() const {
    float of_seasons = 0;
    for (const SeasonPath& path : paths_) of_seasons += MeanMove(path.usual, kMoveLag) / MlpInput::kSeasons;
    const float moves =
        0.7F * MeanMove(Known(kWindow), kMoveLag) + 0.2F * origin_.series->habits.usual_move() + 0.1F * of_seasons;
    return moves > 0 ? moves + 1e-4F * loads_.back() : 0;
  }

  void Rescale() {
    const float factor = scale_.spread > std::numeric_limits<float>::min() ? 1 / scale_.spread : 0;
    const auto rescale = [&](std::span<float> values, float centre) {
      for (float& value : values) value = std::min(std::max((value - centre) * factor, -kLargestValue), kLargestValue);
    };
    rescale(loads_, scale_.centre);
    for (SeasonPath& path : paths_) {
      for (SeasonPath::Row* row : {&path.usual, &path.highest, &path.lowest}) rescale(*row, 0);
    }
  }

  void SummariseLoad(Writer& row) const {
    const Values loads(loads_);
    row.Add(loads.last(kStepsReadClosely));
    for (std::size_t span = 0; span < kCoarseSpans; ++span)
      row.Add(Mean(loads.subspan(span * kCoarseSpan, kCoarseSpan)) / 4);
    // On a smooth load, the changes are too small to show in the levels.
    const float usual_change = MeanMove(Known(kWindow), 1) + 1e-3F;
    for (std::size_t i = loads.size() - kChangesRead; i < loads.size(); ++i)
      row.Add((loads[i] - loads[i - 1]) / usual_change);
    for (const std::size_t lag : {1, 2, 4, 8, 16}) row.AddLog(MeanMove(Known(kWindow), lag));
    for (const std::size_t steps : {5, 12, 32}) row.AddLog(MeanMove(Known(steps), 1));
    SummariseRepeats(row);
    const auto [least, most] = std::ranges::minmax(Known(kWindow));
    row.Add(std::array{least, most, InUnits(0) / 8, 2 - 2 * static_cast<float>(known_) / kWindow});
  }

  // A value that stands still may be stale, idle or at a ceiling.
  void SummariseRepeats(Writer& row) const {
    const Values loads = Known(kWindow);
    for (std::size_t i = loads_.size() - 4; i < loads_.size(); ++i) row.Add(loads_[i] == loads_[i - 1] ? 2 : 0);
    const auto share = [&](auto count) { return 3 * static_cast<float>(count) / static_cast<float>(loads.size()); };
    row.Add(
        share(std::transform_reduce(loads.begin() + 1, loads.end(), loads.begin(), 0, std::plus{}, std::equal_to{})));
    row.Add(share(std::count(loads.begin(), loads.end(), 0.0F)));
    row.Add(share(std::count_if(loads.begin(), loads.end(), [](float load) { return load > 0; })) - 1.5F);
    // How long the load has been at about its present level, and how far it came to get there.
    const auto far = std::find_if(loads.rbegin(), loads.rend(), [](float load) { return std::abs(load) > 4; });
    row.Add(std::log(static_cast<float>(far - loads.rbegin())) - 3);
    row.Add(far == loads.rend() ? 0 : *far / 4);
    row.Add(scale_.centre == 0 ? 2 : 0);
  }

  void SummariseHabits(Writer& row) const {
    const Habits& habits = origin_.series->habits;
    for (const float move : habits.moves) row.AddLog(move > 0 && scale_.spread > 0 ? move / scale_.spread : 1);
    for (const float level : habits.levels) row.Add(habits.steps > 0 ? InUnits(level) / 4 : 0);
    for (const float tail : habits.tails) row.Add(2 * tail);
    row.Add(std::log1p(habits.steps) / 2 - 3);
  }

  void SummariseSeason(std::size_t season, Writer& row) const {
    const SeasonPath& path = paths_[season];
    const Values load = Values(loads_).last(SeasonPath::kPast);
    const Values past = PastOf(path);
    std::array<float, SeasonPath::kPast> misses{};
    std::transform(load.begin(), load.end(), past.begin(), misses.begin(), std::minus{});
    for (const float usual : past.last(kSeasonStepsRead + 1).first(kSeasonStepsRead)) row.Add(usual - past.back());
    row.Add(past.back());
    for (const std::size_t lag : {1, 6})
      row.Add(2 * std::log((MeanMove(misses, lag) + 0.02F) / (MeanMove(load, lag) + 0.02F)));
    row.AddLog(MeanMove(path.usual, 1));
    row.Add(Mean(Values(path.highest).first(SeasonPath::kPast)) - Mean(Values(path.lowest).first(SeasonPath::kPast)));
    row.Add(Mean(Values(path.usual).last(SeasonPath::kFuture)));
    row.Add(path.turns > 0 ? (InUnits(path.level) - Mean(load)) / 2 : 0);
    row.Add(2 / static_cast<float>(1 + path.turns));
    for (const float skill : origin_.series->habits.skills[season]) row.Add(4 * skill);
  }

  Origin origin_;
  Duration step_;
  int skipped_;
  Duration clock_offset_ = origin_.series->clock.OffsetAt(StartOf(origin_.step, step_));
  std::array<float, kCoarseSpans * kCoarseSpan> loads_{};
  std::size_t known_ = 0;  // Of the window: a young series has not filled it.
  SeasonPaths paths_;
  std::array<float, MlpInput::kSeasons> levels_of_seasons_{};  // At the origin.
  Scale scale_;
};

// From its own level, in units of its own moves.
void SummariseInput(const History& input, StepIndex origin, std::span<float> out) {
  std::array<float, kWindow> values{};
  input.Copy(origin + 1 - std::ssize(values), values);
  if (!BridgeGaps(values)) return;
  const Scale scale{Mean(Values(values).last(kInputStepsRead)), MeanMove(values, kMoveLag)};
  std::transform(values.end() - kInputStepsRead, values.end(), out.begin(),
                 [&](float value) { return std::clamp(scale.Normalise(value), -kLargestValue, kLargestValue); });
}

}  // namespace

int MlpInput::SummarySize(int inputs) { return kSummaryOfLoad + inputs * kInputStepsRead; }

FORESAIL_VECTORISED void MlpInput::Read(const ForecastSettings& settings, std::span<const Origin> origins, int stretch,
                                        std::span<const int> steps) {
  const std::size_t summary_size = SummarySize(settings.inputs);
  summaries_.assign(origins.size() * summary_size, 0);
  steps_.resize(origins.size() * steps.size() * kStepSize);
  ingredients_.clear();
  changes_.clear();
  ClockFeatures clock(settings.step);
  for (const Origin& origin : origins) {
    const Scene scene(settings, origin, stretch);
    const auto summary = std::span(summaries_).subspan(ingredients_.size() * summary_size, summary_size);
    Writer of_load(summary.first(kSummaryOfLoad));
    scene.Summarise(ingredients_.emplace_back(scene.Ingredients()), of_load);
    for (int input = 0; input < settings.inputs; ++input) {
      SummariseInput(origin.series->inputs[input], origin.step, summary.subspan(SummarySize(input), kInputStepsRead));
    }
    for (const int step : steps) {
      Writer row{std::span(steps_).subspan(changes_.size() * kStepSize, kStepSize)};
      scene.DescribeStep(step, clock, row);
      changes_.push_back(scene.ChangesUntil(step));
    }
  }
  Squash(summaries_);
  Squash(steps_);
}

}  // namespace foresail
