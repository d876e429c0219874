#include "core/contention/loss.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace allot {
namespace {

CgroupReport service(const std::string& path, int64_t cpu, Pressure pressure = {}, Activity activity = {}) {
  CgroupReport cgroup{.path = path, .kind = CgroupKind::Service, .pressure = pressure, .activity = activity};
  cgroup.usage.cpu = Millicores(cpu);
  return cgroup;
}

Pressure waitingFor(double cpu, double memory = 0, double io = 0) {
  return {.cpu = cpu, .memory = memory, .io = io, .cpuFull = cpu};
}

Loss lossBesideAHog(const CgroupReport& victim) {
  const Measurement node{.cgroups = {victim, service("/hog", 900)}};
  return lossOf(node, node.cgroups.front());
}

}  // namespace

TEST(Loss, ThreadsThatWaitForEachOtherBlameNobody) {
  EXPECT_EQ(lossBesideAHog(service("/a", 1000, {.cpu = 0.9, .cpuFull = 0.0}))[Cause::Neighbours].share, 0);
  EXPECT_EQ(lossBesideAHog(service("/a", 100, waitingFor(0.9)))[Cause::Neighbours].share, 0.9);
}

TEST(Loss, ReadingBackReclaimedPagesIsAWantOfMemory) {
  const Pressure pressure = waitingFor(0, 0.1, 0.6);
  const Loss atLimit = lossBesideAHog(service("/a", 1, pressure, {.ioRead = 4e6, .limitHits = 5.0, .refaults = 1e3}));
  EXPECT_EQ(atLimit[Cause::MemoryLimit].share, 0.6);
  EXPECT_EQ(atLimit[Cause::Io].share, 0);
  const Loss below = lossBesideAHog(service("/a", 1, pressure, {.ioRead = 4e6, .limitHits = 0.0, .refaults = 1e3}));
  EXPECT_EQ(below[Cause::NodeMemory].share, 0.6);
  EXPECT_EQ(lossBesideAHog(service("/a", 1, waitingFor(0, 0, 0.6), {.ioRead = 4e6}))[Cause::Io].share, 0.6);
}

TEST(Loss, WithoutPressureNothingIsSaidToBeZero) {
  const Loss loss = lossBesideAHog(service("/a", 100));
  for (const Cause cause : {Cause::Neighbours, Cause::MemoryLimit, Cause::NodeMemory, Cause::Io})
    EXPECT_FALSE(loss[cause].share) << nameOf(cause);
}

TEST(Loss, OnlyThoseOnItsCoresAreRivals) {
  Measurement node{.cgroups = {service("/a", 100), service("/near", 200), service("/far", 900)}};
  node.cgroups[0].coreMask = node.cgroups[1].coreMask = 1;
  node.cgroups[2].coreMask = 2;
  const std::vector<Rival> rivals = rivalsFor(node, node.cgroups[0], Cause::Neighbours);
  ASSERT_EQ(rivals.size(), 1);
  EXPECT_EQ(rivals[0].name(), "/near");
}

TEST(Loss, AMissingParentPutsNoBlameOnTheRoot) {
  Measurement node{.cgroups = {service("/slice/a", 100), service("/slice/b", 900)}};
  node.usage.cpu = Millicores(1000);
  EXPECT_EQ(rivalsFor(node, node.cgroups[0], Cause::Neighbours).size(), 1);
}

RC_GTEST_PROP(Loss, OneThatItsLimitHoldsNeverBlamesANeighbour, ()) {
  const auto shareFrom = [](int least) { return *rc::gen::inRange(least, 101) / 100.0; };
  CgroupReport victim = service("/a", 100, waitingFor(shareFrom(0)), {.throttledTime = shareFrom(0)});
  victim.cpuThrottled = shareFrom(25);
  RC_ASSERT(lossBesideAHog(victim)[Cause::Neighbours].share.value() == 0.0);
}

}  // namespace allot
