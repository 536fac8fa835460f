#include "engine/vetting/missing_terms.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSpacing = 1min;  // Of the readings that are remembered.
constexpr Duration kRememberedFor = 15min;
constexpr Duration kLongestShutdown = 10min;
constexpr float kNoticeable = 0.05F;  // A share of the terms, or of the load.
constexpr std::size_t kMostLosses = 8;

// Terms differ in weight, so the load has followed them if it has lost this much of the share that they have.
constexpr float kFollowing = 0.25F;

}  // namespace

float MissingTerms::Past::TermsFor(float replicas) const {
  // Terms that are much fewer than the replicas are not the pods' own, but a gateway's or a broker's.
  const bool explained = replicas < most_replicas && 2 * reading.terms > reading.replicas;
  return explained ? reading.terms * replicas / most_replicas : reading.terms;
}

double MissingTerms::Loss::Unseen(const Reading& now) const {
  const float lost = std::max(0.0F, load_before - load_after.value_or(now.load));
  if (!load_after && !back_since) return lost;
  // They carry what was lost with them, or as much as the other terms do now if that is more.
  return std::max(lost,
                  now.load * std::max(0.0F, before.TermsFor(now.replicas) - terms_left) / std::max(terms_left, 1.0F));
}

double MissingTerms::Pass(Reading now) {
  if (std::isnan(now.replicas) && !past_.empty()) now.replicas = past_.back().reading.replicas;
  std::erase_if(losses_, [&](Loss& loss) { return IsOver(now, loss); });
  if (!std::isnan(now.replicas)) LookForLoss(now);
  Remember(now);

  double unseen = 0;
  for (const Loss& loss : losses_) unseen += loss.Unseen(now);
  return unseen;
}

void MissingTerms::LookForLoss(const Reading& now) {
  const auto fullest = std::max_element(past_.begin(), past_.end(), [&](const Past& a, const Past& b) {
    return a.TermsFor(now.replicas) < b.TermsFor(now.replicas);
  });
  if (fullest == past_.end() || now.terms > (1 - kNoticeable) * fullest->TermsFor(now.replicas)) return;
  // While the load is still falling, any more that go are part of the same loss.
  if (losses_.size() < kMostLosses && (losses_.empty() || losses_.back().load_after || losses_.back().back_since)) {
    losses_.push_back({now.time, *fullest, LoadBefore(now.time - window_), now.terms});
  }
  for (Past& past : past_) past.reading.terms = std::min(past.reading.terms, now.terms);
}

bool MissingTerms::IsOver(const Reading& now, Loss& loss) const {
  const float expected = loss.before.TermsFor(now.replicas);
  if (now.terms > (1 - kNoticeable) * expected) {
    // Their rates are over part of the range at first.
    loss.back_since = loss.back_since.value_or(now.time);
    return now.time - *loss.back_since > window_;
  }
  loss.back_since.reset();
  loss.terms_left = now.terms;
  if (!loss.load_after && now.time - loss.since > window_ + kSpacing) {
    loss.load_after = now.load;
    return now.load >= loss.load_before * (1 - std::max(kNoticeable, kFollowing * (1 - now.terms / expected)));
  }
  return now.time - loss.since > kLongestLoss;
}

// The median of three, against noise; or more, if the load was rising when its terms went.
float MissingTerms::LoadBefore(Timestamp time) const {
  const auto later =
      std::find_if(past_.begin(), past_.end(), [&](const Past& past) { return past.reading.time > time; });
  std::array<float, 3> loads{};
  for (std::ptrdiff_t back = 0; back < std::ssize(loads); ++back) {
    loads[back] = past_[std::max<std::ptrdiff_t>(later - past_.begin() - 1 - back, 0)].reading.load;
  }
  std::sort(loads.begin(), loads.end());
  float load = loads[1];
  for (auto past = later; past != past_.end(); ++past) load = std::max(load, past->reading.load);
  return load;
}

void MissingTerms::Remember(const Reading& now) {
  if (!past_.empty() && now.time < past_.back().reading.time + kSpacing) return;
  std::erase_if(past_, [&](const Past& past) { return past.reading.time < now.time - window_ - kRememberedFor; });
  float most_replicas = now.replicas;
  for (const auto& [reading, most] : past_) {
    if (reading.time >= now.time - kLongestShutdown) most_replicas = std::fmax(most_replicas, reading.replicas);
  }
  past_.push_back({now, most_replicas});
}

}  // namespace foresail
