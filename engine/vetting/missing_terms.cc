#include "engine/vetting/missing_terms.h"

#include <algorithm>
#include <cmath>

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSpacing = 1min;  // Of the readings that are remembered.
constexpr Duration kRememberedFor = 1h;
constexpr Duration kSlowestLoss = 15min;
constexpr Duration kLongestShutdown = 10min;
constexpr float kNoticeable = 0.05F;  // A share of the terms, or of the load.
constexpr std::size_t kMostLosses = 8;

// Terms differ in weight, so the load has followed them if it has lost this much of the share that they have.
constexpr float kFollowing = 0.4F;

float Median(std::vector<float> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace

float MissingTerms::Past::TermsFor(float replicas) const {
  // Terms that are much fewer than the replicas are not the pods' own, but a gateway's or a broker's.
  const bool explained = replicas < most_replicas && 2 * reading.terms > reading.replicas;
  return explained ? reading.terms * replicas / most_replicas : reading.terms;
}

float MissingTerms::Past::MostTermsFor(float replicas) const {
  return replicas > reading.replicas && reading.replicas > 0 ? reading.terms * replicas / reading.replicas
                                                             : TermsFor(replicas);
}

double MissingTerms::Loss::Unseen(const Reading& now) const {
  if (!load_fell) return 0;
  const float lost = std::max(0.0F, highest_load - load_after.value_or(now.load));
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
  if (past_.empty()) return;
  const Timestamp since = std::max(last_loss_, past_.back().reading.time - kSlowestLoss);
  const auto recent =
      std::partition_point(past_.begin(), past_.end(), [&](const Past& past) { return past.reading.time < since; });
  const auto fullest = std::max_element(recent, past_.end(), [&](const Past& a, const Past& b) {
    return a.TermsFor(now.replicas) < b.TermsFor(now.replicas);
  });
  if (fullest == past_.end() || now.terms > (1 - kNoticeable) * fullest->TermsFor(now.replicas)) return;
  // A rollout has more pods for a while, and its end loses nothing.
  const float usual = UsualTerms(now.replicas);
  if (now.terms > (1 - kNoticeable) * usual) return;
  Past before = *fullest;
  before.reading.terms *= std::min(1.0F, usual / fullest->TermsFor(now.replicas));
  BeginLoss(now, before);
}

float MissingTerms::UsualTerms(float replicas) const {
  std::vector<float> terms;
  terms.reserve(past_.size());
  for (const Past& past : past_) terms.push_back(past.MostTermsFor(replicas) + past.missing_terms);
  return Median(std::move(terms));
}

void MissingTerms::BeginLoss(const Reading& now, const Past& before) {
  last_loss_ = now.time;
  // While the load is still falling, any more that go are part of the same loss.
  const bool is_falling = !losses_.empty() && !losses_.back().load_after && !losses_.back().back_since;
  if (is_falling || losses_.size() == kMostLosses) return;

  // The load may have begun to fall a window before the terms are seen to.
  constexpr std::ptrdiff_t kAgainstNoise = 3;
  const auto later = std::partition_point(past_.begin(), past_.end(),
                                          [&](const Past& past) { return past.reading.time <= now.time - window_; });
  std::vector<float> earlier;
  for (auto past = later - std::min(kAgainstNoise, later - past_.begin()); past != later; ++past)
    earlier.push_back(past->reading.load);
  float highest = earlier.empty() ? 0 : std::max(Median(earlier), earlier.back());
  for (auto past = later; past != past_.end(); ++past) highest = std::max(highest, past->reading.load);
  float usual = earlier.empty() ? highest : Median(earlier);
  // A load that had already fallen has not fallen with them. But the last step before a gap reads low.
  if (!earlier.empty() && now.time - std::prev(later)->reading.time <= window_ + kSpacing)
    usual = std::min(usual, earlier.back());
  losses_.push_back({now.time, before, usual, highest, now.terms, now.load < (1 - kNoticeable) * usual});
}

bool MissingTerms::IsOver(const Reading& now, Loss& loss) const {
  const float expected = loss.before.TermsFor(now.replicas);
  loss.load_fell = loss.load_fell || now.load < (1 - kNoticeable) * loss.usual_load;
  if (now.terms > (1 - kNoticeable) * expected) {
    // Their rates are over part of the range at first.
    loss.back_since = loss.back_since.value_or(now.time);
    return now.time - *loss.back_since > window_;
  }
  loss.back_since.reset();
  loss.terms_left = now.terms;
  if (!loss.load_after && now.time - loss.since > window_ + kSpacing) {
    loss.load_after = now.load;
    return now.load >= loss.usual_load * (1 - std::max(kNoticeable, kFollowing * (1 - now.terms / expected)));
  }
  return now.time - loss.since > kLongestLoss;
}

void MissingTerms::Remember(const Reading& now) {
  if (!past_.empty() && now.time < past_.back().reading.time + kSpacing) return;
  std::erase_if(past_, [&](const Past& past) { return past.reading.time < now.time - kRememberedFor; });
  float most_replicas = now.replicas;
  for (const Past& past : past_) {
    if (past.reading.time >= now.time - kLongestShutdown) {
      most_replicas = std::fmax(most_replicas, past.reading.replicas);
    }
  }
  const float expected = losses_.empty() ? 0 : losses_.front().before.TermsFor(now.replicas);
  past_.push_back({now, most_replicas, std::max(0.0F, expected - now.terms)});
}

}  // namespace foresail
