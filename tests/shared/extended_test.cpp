#include "shared/model/extended.h"

#include <gmock/gmock.h>

#include "shared/base/error.h"

namespace allot {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

static const std::string kYsj = "example.com/ysj";

TEST(Extended, NamesAndAmounts) {
  for (const auto* name :
       {"ysj", "kubernetes.io/a", "a.kubernetes.io/b", "requests.a.io/b", "A.io/b", "a.io/", "a.io/b/c"}) {
    EXPECT_THROW(parseExtendedName(name), Error) << name;
  }
  EXPECT_EQ(parseExtendedAmount("1000m"), Amount(1));
  EXPECT_THROW(parseExtendedAmount("100m"), Error);
}

TEST(CapacityPlan, PatchesOnlyWhatDiffers) {
  NodeCapacity node{{{kYsj, Amount(4)}}, {{kYsj, {Amount(4)}}}, true};
  EXPECT_THAT(planCapacity(node, {}, {{{kYsj, Amount(4)}}}).operations, IsEmpty());
  node.capacity[kYsj] = Amount(0);
  EXPECT_EQ(formatNodePatch(planCapacity(node, {}, {}), "7"),
            R"([{"op":"add","path":"/status/capacity/example.com~1ysj","value":"4"},)"
            R"({"op":"replace","path":"/metadata/resourceVersion","value":"7"}])");
}

TEST(CapacityPlan, CreatesTheAnnotationsOfANodeThatHasNone) {
  EXPECT_THAT(formatNodePatch(planCapacity({}, {{kYsj, Amount(4)}}, {}), "7"),
              HasSubstr(R"({"op":"add","path":"/metadata/annotations","value":{"allot.dev/extended-resources":"{)"));
}

TEST(CapacityPlan, NeverRemovesAKeyThatIsMissing) {
  EXPECT_THAT(planCapacity({{}, {{kYsj, {Amount(4)}}}, true}, {}, {.remove = {kYsj}}).operations,
              ElementsAre(NodePatchOperation{NodePatchOperation::Op::Remove,
                                             "/metadata/annotations/allot.dev~1extended-resources"}));
}

TEST(CapacityPlan, LeavesOthersResourcesAlone) {
  const NodeCapacity node{{{kYsj, Amount(2)}}};
  EXPECT_THAT(planCapacity(node, {}, {.remove = {kYsj}}).operations, IsEmpty());
  const CapacityPlan plan = planCapacity(node, {{kYsj, Amount(4)}}, {});
  EXPECT_THAT(plan.operations, IsEmpty());
  EXPECT_TRUE(plan.refused.contains(kYsj));
}

}  // namespace allot
