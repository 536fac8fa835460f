#include "series/history.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>

namespace foresail {
namespace {

TEST(History, AgreesWithAMapOfTheLatestSteps) {
  constexpr int kCapacity = 16;
  std::mt19937 random(1);
  History history(kCapacity);
  std::map<StepIndex, float> expected;
  StepIndex step = -40;
  for (int i = 0; i < 2000; ++i) {
    step += std::uniform_int_distribution(-18, 20)(random);
    history.Set(step, static_cast<float>(i));
    expected[step] = static_cast<float>(i);
    const StepIndex end = expected.rbegin()->first + 1;
    expected.erase(expected.begin(), expected.lower_bound(end - kCapacity));

    ASSERT_EQ(history.known(), std::ssize(expected));
    std::vector<float> copied(2 * kCapacity);
    const StepIndex first = end - kCapacity - 5;
    history.Copy(first, copied);
    for (StepIndex at = first; at < first + std::ssize(copied); ++at) {
      for (const float value : {history.At(at), copied[at - first]}) {
        ASSERT_TRUE(expected.contains(at) ? value == expected[at] : std::isnan(value)) << "write " << i;
      }
    }
  }
}

TEST(History, KeepsTheLastStepsExactlyAndOlderOnesClosely) {
  constexpr int kCapacity = 1500;
  std::mt19937 random(2);
  History history(kCapacity);
  std::map<StepIndex, float> expected;
  StepIndex end = -2000;
  for (int i = 0; i < 8000; ++i) {
    end += i % 1000 == 999 ? 300 : 1;
    const StepIndex step = end - 1 - (i % 50 == 49 ? std::uniform_int_distribution(0, kCapacity + 99)(random) : 0);
    history.Set(step, expected[step] = std::uniform_real_distribution(100.0F, 200.0F)(random));
    expected.erase(expected.begin(), expected.lower_bound(history.end() - kCapacity));
    ASSERT_EQ(history.known(), std::ssize(expected)) << "write " << i;
    if (i % 97 != 0) continue;

    std::vector<float> copied(kCapacity + 20);
    const StepIndex first = end - kCapacity - 10;
    history.Copy(first, copied);
    for (StepIndex at = first; at < first + std::ssize(copied); ++at) {
      const float error = at >= history.end() - History::kExactSteps ? 0 : 2;
      for (const float value : {history.At(at), copied[at - first]}) {
        ASSERT_TRUE(expected.contains(at) ? std::abs(value - expected[at]) <= error : std::isnan(value))
            << "write " << i << ", step " << at;
      }
    }
  }
}

TEST(History, OfSeveralPagesKeepsEachBlockInItsPlace) {
  const auto value_at = [](StepIndex step) { return static_cast<float>(step - step % PackedBlock::kSize); };
  for (const int capacity : {4992, 5056, 20'160}) {  // The first fills one page exactly.
    History history(capacity);
    const StepIndex end = 2 * capacity + 7;
    for (StepIndex step = 0; step < end; ++step) history.Set(step, value_at(step));
    std::vector<float> copied(capacity);
    history.Copy(end - capacity, copied);
    for (int i = 0; i < capacity; ++i) ASSERT_EQ(copied[i], value_at(end - capacity + i)) << capacity << ", " << i;
  }
}

PackedBlock::Values Repacked(const PackedBlock::Values& values) {
  PackedBlock::Values result{};
  PackedBlock(values).Unpack(result);
  return result;
}

TEST(PackedBlock, KeepsZerosGapsAndAConstantExactly) {
  const PackedBlock::Values values = Repacked({0.37F, kGap, 0, 0.37F});
  EXPECT_EQ(values[0], 0.37F);
  EXPECT_TRUE(std::isnan(values[1]));
  EXPECT_EQ(values[2], 0);
  EXPECT_EQ(values[3], 0.37F);
}

TEST(PackedBlock, KeepsEveryPlaceAndEveryLevelApart) {
  PackedBlock::Values values{};
  for (std::size_t shift = 0; shift < values.size(); ++shift) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = 64.0F + static_cast<float>((i + shift) % 62);
    EXPECT_EQ(Repacked(values), values) << shift;
  }
}

TEST(PackedBlock, DoesNotLetASpikeFlattenTheRest) {
  const PackedBlock::Values values{100, 103, 110, 120, 102'400};
  const PackedBlock::Values repacked = Repacked(values);
  for (std::size_t i = 0; i < values.size(); ++i) EXPECT_NEAR(repacked[i], values[i], 10 * 0.0082 * values[i]);
}

TEST(PackedBlock, TakesNegativeValues) {
  const PackedBlock::Values values{-40, 25, -1, 60};
  const PackedBlock::Values repacked = Repacked(values);
  for (std::size_t i = 0; i < values.size(); ++i) EXPECT_NEAR(repacked[i], values[i], 0.0082 * 100);

  const PackedBlock::Values constant = Repacked({-0.37F, kGap, 0, -0.37F});
  EXPECT_EQ(constant[0], -0.37F);
  EXPECT_TRUE(std::isnan(constant[1]));
  EXPECT_EQ(constant[2], 0);
}

}  // namespace
}  // namespace foresail
