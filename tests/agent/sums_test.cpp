#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "agent/cgroup/contention.h"
#include "agent/cgroup/identity.h"
#include "agent/cgroup/overcommit.h"
#include "agent/cgroup/trace.h"

namespace allot::cgroup {
namespace {

CgroupReport weighted(const std::string& path, int64_t shares, std::optional<int64_t> limit = {}) {
  const Identity identity = identify(path);
  return {.path = path,
          .kind = identity.kind,
          .podUid = identity.podUid,
          .enforced = {.cpuShares = shares, .cpuLimit = unitOf<Millicores>(limit)}};
}

std::vector<int64_t> contended(std::vector<CgroupReport> cgroups, int64_t capacity) {
  predictContention(cgroups, std::vector<CoreSet>(cgroups.size()), Millicores(capacity));
  std::vector<int64_t> shares;
  shares.reserve(cgroups.size());
  for (const auto& cgroup : cgroups) shares.push_back(cgroup.cpuContended.value_or(Millicores()).value);
  return shares;
}

}  // namespace

TEST(Contention, SplitsByWeightAndPassesOnWhatACapLeaves) {
  using testing::ElementsAre;
  EXPECT_THAT(contended({weighted("/a", 204), weighted("/b", 409)}, 1000), ElementsAre(333, 667));
  EXPECT_THAT(contended({weighted("/a", 204), weighted("/b", 409, 100)}, 1000), ElementsAre(900, 100));
  EXPECT_THAT(contended({weighted("/a", 1), weighted("/b", 9), weighted("/b/c", 1, 50)}, 1000),
              ElementsAre(950, 50, 50));
  EXPECT_THAT(contended({weighted("/a", 2), weighted("/kubepods", 4096)}, 1000), ElementsAre(1000, 0));
}

TEST(Contention, LeavesOutCgroupsWithoutProcesses) {
  using testing::ElementsAre;
  const auto empty = [](const std::string& path) {
    CgroupReport cgroup = weighted(path, 100);
    cgroup.populated = false;
    return cgroup;
  };
  EXPECT_THAT(contended({weighted("/a", 100), empty("/b"), empty("/b/c")}, 1000), ElementsAre(1000, 0, 0));
  // On v1 a cgroup may have both children and processes of its own.
  EXPECT_THAT(contended({weighted("/a", 100), weighted("/b", 100), empty("/b/c")}, 1000), ElementsAre(500, 500, 0));

  CgroupReport sandbox = weighted("/kubepods/poda/aa", 2);
  sandbox.kind = CgroupKind::Sandbox;
  std::vector<CgroupReport> pod{weighted("/a", 100), weighted("/kubepods", 100), weighted("/kubepods/poda", 2),
                                sandbox};
  EXPECT_THAT(contended(pod, 1000), ElementsAre(1000, 0, 0, 0));
  pod.push_back(empty("/kubepods/poda/bb"));  // Now the sandbox is no pause container, but gVisor.
  EXPECT_THAT(contended(pod, 1000), ElementsAre(500, 500, 500, 500, 0));
}

TEST(Contention, GivesAwayAllThatCanBeUsedAndNoMore) {
  EXPECT_TRUE(rc::check([] {
    std::vector<CgroupReport> cgroups;
    int64_t limits = 0, given = 0;
    for (int i = *rc::gen::inRange(1, 9); i > 0; --i) {
      cgroups.push_back(weighted("/" + std::to_string(i), *rc::gen::inRange(2, 4096), *rc::gen::inRange(10, 2000)));
      limits += cgroups.back().enforced.cpuLimit->value;
    }
    const auto shares = contended(cgroups, 4000);
    for (size_t i = 0; i < shares.size(); ++i) {
      RC_ASSERT(shares[i] <= cgroups[i].enforced.cpuLimit->value);
      given += shares[i];
    }
    RC_ASSERT(std::abs(given - std::min<int64_t>(limits, 4000)) <= 4);
  }));
}

TEST(Overcommit, CountsEachLimitOnce) {
  Measurement node{.cgroups = {weighted("/kubepods", 2, 9000), weighted("/kubepods/poda", 2, 300),
                               weighted("/kubepods/poda/aa", 2, 300), weighted("/kubepods/podb", 2),
                               weighted("/kubepods/podb/bb", 2, 20), weighted("/kubepods/podb/cc", 2),
                               weighted("/s", 2, 1000), weighted("/s/a", 2, 800), weighted("/s/b", 2),
                               weighted("/t", 2)}};
  sumLimits(node);
  EXPECT_EQ(node.cpuLimits.total, Millicores(1320));
  EXPECT_EQ(node.cpuLimits.unbounded, 2);
}

TEST(Trace, GivesMeanAndPeakAndNoSpikeWhenACounterRestarts) {
  Trace trace;
  int second = 0;
  for (const auto& [cpu, memory] : {std::pair(5000, 10), {5100, 20}, {5600, 60}, {50, 30}, {350, 30}}) {
    trace.add({1ms * cpu, Bytes(memory)}, {Time(1s * second), 1s * second});
    ++second;
  }
  CgroupReport report;
  trace.closeInterval({}, {}, report);
  EXPECT_EQ(report.usage.cpu.get(), Millicores(300));
  EXPECT_EQ(report.usage.cpuPeak.get(), Millicores(500));
  EXPECT_EQ(report.usage.memory.get(), Bytes(30));
  EXPECT_EQ(report.usage.memoryPeak.get(), Bytes(60));
}

TEST(Trace, KeepsAMinuteAndTellsALeakFromAStepOrASaw) {
  const auto growth = [](auto bytesAt) {
    Trace trace;
    for (int i = 0; i < 90; ++i) trace.add({{}, Bytes(bytesAt(i))}, {Time(1s * i), 1s * i});
    EXPECT_EQ(trace.lastMinute().size(), 60);
    return steadyGrowth(trace.lastMinute());
  };
  EXPECT_EQ(growth([](int i) { return 1000 * i; }).value().perSecond, Bytes(1000));
  EXPECT_FALSE(growth([](int i) { return i > 75 ? 90000 : 0; }));
  EXPECT_FALSE(growth([](int i) { return 1000 * (i % 15); }));
  EXPECT_FALSE(growth([](int i) { return 1000 * std::min(i, 65); }));
}

}  // namespace allot::cgroup
