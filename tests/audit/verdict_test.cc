#include "audit/verdict.h"

#include <gtest/gtest.h>

namespace foresail::audit {
namespace {

using enum Verdict;

TEST(Judge, ClaimsOnlyWhatHoldsAgainstBothThePastAndItsSimulation) {
  const struct {
    const char* name;
    Score simulated;
    Score foresail;
    Verdict want;
    bool late_is_a_guess = false;
    double share_of_usual_load = 1;
  } cases[] = {
      {"fewer, and no later", {10, 0.001}, {8, 0.001}, kSaves},
      {"fewer, on a weekend", {10, 0.001}, {8, 0.001}, kUnknown, false, 0.3},
      {"fewer, but later", {10, 0.001}, {8, 0.005}, kKeep},
      {"fewer than the simulation alone", {10.9, 0}, {9.8, 0}, kKeep},
      {"far less late", {10, 0.02}, {12, 0.002}, kProtects},
      {"only what ran was late", {10, 0.0005}, {12, 0}, kKeep},
      {"lateness is a guess", {10, 0.02}, {12, 0.002}, kKeep, true},
      {"the simulation is too high", {11.1, 0.02}, {5, 0}, kUnknown},
      {"or too low", {8.9, 0.02}, {5, 0}, kUnknown},
  };
  for (const auto& c : cases) {
    Finding finding{.actual = Score{10, 0.02},
                    .simulated_hpa = c.simulated,
                    .foresail = c.foresail,
                    .late_is_a_guess = c.late_is_a_guess,
                    .share_of_usual_load = c.share_of_usual_load};
    Judge(finding);
    EXPECT_EQ(finding.verdict, c.want) << c.name << ": " << finding.reason;
    EXPECT_EQ(finding.ReplicasSaved() > 0, c.want == kSaves) << c.name;
  }
}

}  // namespace
}  // namespace foresail::audit
