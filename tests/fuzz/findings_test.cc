#include <gtest/gtest.h>

#include "io/files.h"
#include "tests/fuzz/targets.h"

namespace foresail::fuzz {
namespace {

TEST(Fuzzing, StartsFromInputThatIsAccepted) {
  for (const Target& target : AllTargets()) {
    for (const std::string& seed : target.seeds) EXPECT_TRUE(target.accepts(seed)) << target.name << ": " << seed;
  }
}

TEST(Fuzzing, HasFoundNothingThatStillFails) {
  const auto findings = std::filesystem::path(FORESAIL_SOURCE_DIR) / "tests/fuzz/findings";
  for (const Target& target : AllTargets()) {
    if (!std::filesystem::exists(findings / target.name)) continue;
    for (const auto& file : std::filesystem::directory_iterator(findings / target.name)) {
      EXPECT_NO_THROW(target.accepts(ReadFile(file, 1 << 20))) << file;
    }
  }
}

}  // namespace
}  // namespace foresail::fuzz
