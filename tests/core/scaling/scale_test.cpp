#include "core/scaling/scale.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace allot {
namespace {

int64_t pick(int64_t least, int64_t most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

TEST(ScaleTo, MovesAnHpasMinimumAndNeverLowersItsReplicas) {
  struct Case {
    const char* name;
    int64_t target;
    Scale before;
    Scale after;
  };
  const Case cases[] = {
      {"below the minimum", 4, {5, Bounds{5, 10}}, {5, Bounds{4, 10}}},
      {"at the minimum", 5, {6, Bounds{5, 10}}, {6, Bounds{5, 10}}},
      {"between the minimum and the replicas", 4, {5, Bounds{1, 10}}, {5, Bounds{4, 10}}},
      {"at the replicas", 5, {5, Bounds{1, 10}}, {5, Bounds{5, 10}}},
      {"above the replicas", 6, {5, Bounds{1, 10}}, {6, Bounds{6, 10}}},
      {"at the maximum", 10, {5, Bounds{1, 10}}, {10, Bounds{10, 10}}},
      {"above the maximum", 11, {5, Bounds{5, 10}}, {11, Bounds{11, 11}}},
      {"a target of 0 gives a minimum of 1", 0, {5, Bounds{5, 10}}, {5, Bounds{1, 10}}},
      {"unknown replicas become the minimum", 3, {std::nullopt, Bounds{1, 10}}, {3, Bounds{3, 10}}},
      {"without an HPA, replicas fall", 2, {5}, {2}},
      {"without an HPA, they may fall to 0", 0, {5}, {0}},
  };
  for (const Case& it : cases) EXPECT_EQ(scaleTo(it.before, it.target, nullptr), it.after) << it.name;
}

TEST(ScaleTo, KeepsTheHeadroomThatTheOwnerSet) {
  struct Case {
    const char* name;
    int64_t target;
    Bounds hpa;
    std::optional<Headroom> headroom;
    Bounds expected;
  };
  const Headroom raised{.own = {2, 10}, .set = {20, 28}};
  const Case cases[] = {
      {"the maximum rises with the minimum", 20, {2, 10}, std::nullopt, {20, 28}},
      {"a second rise counts from the owner's bounds", 30, {20, 28}, raised, {30, 38}},
      {"it comes back down", 2, {20, 28}, raised, {2, 10}},
      {"but not below the owner's maximum", 1, {20, 28}, raised, {1, 10}},
      {"an edit in between sets a new headroom", 25, {20, 50}, raised, {25, 55}},
  };
  for (Case it : cases) EXPECT_EQ(scaleTo({5, it.hpa}, it.target, &it.headroom).hpa, it.expected) << it.name;
}

TEST(ScaleTo, LeavesAValidHpaAndChangesNothingWhenRepeated) {
  EXPECT_TRUE(rc::check([](bool keepHeadroom) {
    const int64_t ownMin = pick(1, 20);
    const Bounds own{ownMin, ownMin + pick(0, 20)};
    Scale scale{pick(own.min, own.max), own};
    std::optional<Headroom> headroom;
    std::optional<Headroom>* kept = keepHeadroom ? &headroom : nullptr;
    for (int64_t firings = pick(1, 6); firings > 0; --firings) {
      const int64_t target = pick(0, 60);
      const Scale after = scaleTo(scale, target, kept);
      RC_ASSERT(after.hpa->min >= 1 && after.hpa->min <= after.hpa->max);
      RC_ASSERT(*after.replicas >= *scale.replicas && *after.replicas >= target);
      RC_ASSERT(scaleTo(after, target, kept) == after);
      scale = after;
    }
    if (keepHeadroom) RC_ASSERT(*scaleTo(scale, own.min, kept).hpa == own);
  }));
}

}  // namespace
}  // namespace allot
