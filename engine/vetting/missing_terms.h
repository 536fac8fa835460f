#pragma once

#include <optional>
#include <vector>

#include "series/series.h"
#include "series/time.h"

namespace foresail {

// Notices when a sum has fallen because some of its terms are no longer reported, as when pods serve on but cannot be
// scraped. A fall in their number that the workload's own scale-down explains does not count, and nor does one that the
// load has not followed.
class MissingTerms {
 public:
  struct Reading {
    Timestamp time;
    float load = 0;
    float terms = 0;
    float replicas = kGap;

    void Persist(auto& archive) { archive(time, load, terms, replicas); }
  };

  // After this long, a sum is taken to have lost its terms for good.
  static constexpr Duration kLongestLoss = std::chrono::hours(12);

  // `window` is how long the load takes to follow its terms, down or up.
  explicit MissingTerms(Duration window = {}) : window_(window) {}

  // In order of time. Returns the load that the missing terms are thought to carry.
  double Pass(Reading now);

  void Persist(auto& archive) { archive(window_, past_, last_loss_, losses_); }

 private:
  struct Past {
    Reading reading;
    float most_replicas = kGap;  // Lately, as of then: pods that are told to stop report on for a while.
    float missing_terms = 0;     // However long a loss lasts, it does not become the usual.

    // The terms that there should be now, going by then: after a scale-down, and at most after a scale-up.
    float TermsFor(float replicas) const;
    float MostTermsFor(float replicas) const;

    void Persist(auto& archive) { archive(reading, most_replicas, missing_terms); }
  };

  struct Loss {
    Timestamp since;
    Past before;
    float usual_load = 0;    // Before the loss: what a fall is judged against.
    float highest_load = 0;  // What is taken to be there still.
    float terms_left = 0;
    bool load_fell = false;
    std::optional<float> load_after;  // Once it has had the time to fall.
    std::optional<Timestamp> back_since;

    double Unseen(const Reading& now) const;

    void Persist(auto& archive) {
      archive(since, before, usual_load, highest_load, terms_left, load_fell, load_after, back_since);
    }
  };

  void LookForLoss(const Reading& now);
  float UsualTerms(float replicas) const;
  void BeginLoss(const Reading& now, const Past& before);
  bool IsOver(const Reading& now, Loss& loss) const;
  void Remember(const Reading& now);

  Duration window_;
  std::vector<Past> past_;
  Timestamp last_loss_;  // Any further one is measured from what was left then.
  std::vector<Loss> losses_;
};

}  // namespace foresail
