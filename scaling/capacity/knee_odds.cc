#include "scaling/capacity/knee_odds.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace foresail {
namespace {

constexpr int kLast = KneeOdds::kLevels - 1;
constexpr int kCentre = 76;        // So the levels run from a fifth of it to nearly three times.
constexpr double kSpacing = 0.02;  // Between the logarithms of two levels.
constexpr int kSlack = 8;

constexpr float kOfBreachUnderOverload = 0.9F;
constexpr float kOfBacklog = 0.1F;  // That an overload's breach outlasts it, as an outage would.
constexpr float kOutagesPerRelease = 14;
constexpr float kStepsInShortOutage = 5;  // The longer one has lasted, the longer it will.
constexpr double kUsualChange = 0.25;     // Of the logarithm, in a release.

struct Kind {
  double softness;  // The chance of a breach grows over a few times this share of the load.
  float noise;      // Its chance at any load.
  float prior;
};
constexpr std::array<Kind, KneeOdds::kKinds> kSignalKinds{
    {{0.01, 0.002F, 0.4F}, {0.03, 0.004F, 0.3F}, {0.08, 0.01F, 0.2F}, {0.04, 0.1F, 0.07F}, {0.04, 0.4F, 0.03F}}};

// For each kind, the chance of overload at a level that is so far above the load, plus kLast. At the load it is 27%.
const auto kOverloads = [] {
  std::array<std::array<float, 2 * KneeOdds::kLevels>, KneeOdds::kKinds> overloads{};
  for (std::size_t kind = 0; kind < kSignalKinds.size(); ++kind) {
    for (int i = 0; i < std::ssize(overloads[kind]); ++i) {
      const double odds_against = std::exp(std::min(1 + (i - kLast) * kSpacing / kSignalKinds[kind].softness, 20.0));
      overloads[kind][i] = static_cast<float>(1 / (1 + odds_against));
    }
  }
  return overloads;
}();

int LevelOf(double load) { return static_cast<int>(std::lround(std::log(load) / kSpacing)); }

float Sum(const auto& row) { return std::reduce(row.begin(), row.end()); }

// Of the chance of this level or a higher one, the share that is this level's, with no evidence.
constexpr float kThinning = 0.015F;

}  // namespace

KneeOdds::KneeOdds(double load) : first_level_(LevelOf(load) - kCentre) {
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    float left = kSignalKinds[kind].prior;
    for (int i = 0; i < kLast; ++i) left -= well_[kind][i] = kThinning * left;
    well_[kind][kLast] = left;
  }
}

void KneeOdds::Learn(double load, bool is_breach, double of_release) {
  AllowForRelease(of_release);
  const float of_outage = std::min(kOutagesPerRelease * static_cast<float>(of_release), 0.1F);
  const float of_recovery = 1 / (kStepsInShortOutage + static_cast<float>(steps_in_breach_));
  steps_in_breach_ = is_breach ? steps_in_breach_ + 1 : 0;
  const int level = std::clamp(LevelOf(load) - first_level_, 0, kLast - kSlack);
  const float outage_fits = is_breach ? 1 : 0;
  float total = 0;
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    Row& well = well_[kind];
    Row& in_outage = in_outage_[kind];
    const float noise = kSignalKinds[kind].noise;
    for (int i = 0; i <= kLast; ++i) {
      const float of_overload = kOverloads[kind][kLast - level + i];
      const float of_breach = noise + (kOfBreachUnderOverload - noise) * of_overload;
      const float begins = well[i] * (of_outage + kOfBacklog * of_overload);
      const float ends = in_outage[i] * of_recovery;
      well[i] = (well[i] - begins + ends) * (is_breach ? of_breach : 1 - of_breach);
      in_outage[i] = (in_outage[i] + begins - ends) * outage_fits;
    }
    total += Sum(well) + Sum(in_outage);
  }
  for (auto* rows : {&well_, &in_outage_}) {
    for (Row& row : *rows) {
      for (float& chance : row) chance *= 1 / total;
    }
  }
}

// A small change is likelier than a large one, either way. The signal's kind is drawn afresh.
void KneeOdds::AllowForRelease(double chance) {
  static const auto kFalloff = static_cast<float>(std::exp(-kSpacing / kUsualChange));
  const Row before = OverAllKinds();
  Row after{};
  float rising = 0;
  float falling = 0;
  for (int i = 0; i <= kLast; ++i) {
    after[i] += rising = kFalloff * rising + before[i];
    after[kLast - i] += falling = kFalloff * falling + before[kLast - i];
  }
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    const float share = static_cast<float>(chance) * kSignalKinds[kind].prior * (1 - kFalloff) / 2;
    for (int i = 0; i <= kLast; ++i) well_[kind][i] += share * after[i];
  }
}

void KneeOdds::CentreOn(double load) {
  const int shift = LevelOf(load) - kCentre - first_level_;
  if (std::abs(shift) < kSlack) return;
  first_level_ += shift;
  for (auto* rows : {&well_, &in_outage_}) {
    for (Row& row : *rows) {
      Row moved{};
      for (int i = 0; i < kLast; ++i) moved[std::clamp(i - shift, 0, kLast)] += row[i];
      float left = row[kLast];
      for (int i = std::max(kLast - shift, 0); i < kLast; ++i) {
        moved[i] += kThinning * left;
        left -= kThinning * left;
      }
      moved[kLast] += left;
      row = moved;
    }
  }
}

KneeOdds::Row KneeOdds::OverAllKinds() const {
  Row all{};
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    for (int i = 0; i <= kLast; ++i) all[i] += well_[kind][i] + in_outage_[kind][i];
  }
  return all;
}

double KneeOdds::Quantile(double chance) const {
  const Row all = OverAllKinds();
  for (int i = 0; i < kLast; ++i) {
    if (chance < all[i]) return std::exp((first_level_ + i - 0.5 + chance / all[i]) * kSpacing);
    chance -= all[i];
  }
  return INFINITY;
}

double KneeOdds::ChanceOfOutage() const {
  double chance = 0;
  for (const Row& row : in_outage_) chance += Sum(row);
  return chance;
}

}  // namespace foresail
