#include "inference/pretraining/round.h"

#include <map>

#include "inference/pretraining/generated_load.h"

namespace foresail::pretraining {
namespace {

constexpr std::int64_t kOriginsOfAge = 150;
constexpr std::int64_t kMostHorizonSteps = 720;
constexpr double kEventfulWeight = 5;

// The lengths of history, in steps, at which a load is looked at: three of a young service, and three of any.
std::vector<std::int64_t> DrawAges(Dice& dice, std::int64_t length) {
  const auto most = static_cast<double>(length);
  std::vector<std::int64_t> ages;
  for (int i = 0; i < 3; ++i) {
    ages.push_back(std::llround(dice.Scale(12, std::min(i == 0 ? 3000.0 : 200.0, most))));
    ages.push_back(std::llround(dice.Between(most / 5, most)));
  }
  return ages;
}

// Whether the load has just leapt, or was about to at this time on an earlier day. Such origins are few and decide
// most, so more than their share is drawn. Nothing after the origin is read, so that biases no forecast.
bool IsEventful(Origin origin, Duration step) {
  constexpr float kLeap = 6;  // In usual moves.
  const History& load = origin.series->load;
  const auto leapt = [&](StepIndex from, StepIndex to) {
    return std::abs(load.At(to) - load.At(from)) > kLeap * origin.series->habits.usual_move();
  };
  const auto was_about_to = [&](int days_ago) {
    const StepIndex then = origin.step - StepsIn(std::chrono::days(days_ago), step);
    return leapt(then, then + 5) || leapt(then, then + 14);
  };
  return leapt(origin.step - 3, origin.step) || was_about_to(1) || was_about_to(3) || was_about_to(7);
}

}  // namespace

Round::Round(Dice& dice, std::size_t lessons, std::size_t origins_each) {
  std::map<Duration, std::vector<Origin>> by_step;
  for (std::size_t whole = 0; whole < lessons;) {
    const GeneratedLoad load = GenerateLoad(dice);
    const std::int64_t length = std::ssize(load.values);
    const ForecastSettings settings{.step = load.step};
    Variates series(length, 1, 0);
    for (std::int64_t i = 0; i < length; ++i) series.load.Set(load.first + i, load.values[i]);

    std::vector<Origin>& origins = by_step[load.step];
    whole -= origins.size() / origins_each;
    for (const std::int64_t age : DrawAges(dice, length)) {
      // As when live, its shape is measured and then used for a while.
      Variates& measured = series_.emplace_back(series);
      measured.MeasureShape(settings, load.first + age);
      const std::int64_t used_for =
          std::min(std::max<std::int64_t>(StepsUntilMeasuredAgain(age, load.step), 64), length - age);
      const double share = static_cast<double>(kOriginsOfAge) / static_cast<double>(used_for + 1);
      for (std::int64_t i = age - 1; i < age - 1 + used_for; ++i) {
        const Origin origin{&measured, load.first + i};
        if (std::isnan(load.values[i])) continue;
        if (dice.Chance(IsEventful(origin, load.step) ? kEventfulWeight * share : share)) origins.push_back(origin);
      }
    }
    whole += origins.size() / origins_each;
  }

  for (auto& [step, origins] : by_step) {
    dice.Shuffle(std::span(origins));
    const int horizon = 1 + static_cast<int>(std::min(kMostHorizonSteps, std::chrono::days(1) / step));
    for (auto rest = std::span(origins); rest.size() >= origins_each; rest = rest.subspan(origins_each)) {
      const auto some = rest.first(origins_each);
      lessons_.push_back({{.step = step, .horizon = horizon}, {some.begin(), some.end()}});
    }
  }
  dice.Shuffle(std::span(lessons_));
  lessons_.resize(lessons);
}

}  // namespace foresail::pretraining
