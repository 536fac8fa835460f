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
  };

  // After this long, a sum is taken to have lost its terms for good.
  static constexpr Duration kLongestLoss = std::chrono::hours(12);

  // `window` is how long the load takes to follow its terms, down or up.
  explicit MissingTerms(Duration window) : window_(window) {}

  // In order of time. Returns the load that the missing terms are thought to carry.
  double Pass(Reading now);

 private:
  struct Past {
    Reading reading;
    float most_replicas = kGap;  // Lately, as of then: pods that are told to stop report on for a while.

    // The terms that there should be now, going by then.
    float TermsFor(float replicas) const;
  };

  struct Loss {
    Timestamp since;
    Past before;
    float load_before = 0;
    float terms_left = 0;
    std::optional<float> load_after;  // Once it has had the time to fall.
    std::optional<Timestamp> back_since;

    double Unseen(const Reading& now) const;
  };

  void LookForLoss(const Reading& now);
  bool IsOver(const Reading& now, Loss& loss) const;
  float LoadBefore(Timestamp time) const;
  void Remember(const Reading& now);

  Duration window_;
  std::vector<Past> past_;
  std::vector<Loss> losses_;
};

}  // namespace foresail
