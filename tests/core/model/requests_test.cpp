#include "core/model/requests.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "shared/base/error.h"
#include "tests/core/builders.h"

namespace allot::test {

TEST(EffectiveRequests, FollowsTheScheduler) {
  struct Row {
    const char* name;
    std::string spec, status;
    int64_t request, limit;
  };
  const std::string app = asking("requests: {cpu: 100m}, limits: {cpu: 200m}");
  const std::string sidecar = "{name: s, restartPolicy: Always, resources: {requests: {cpu: 50m}}}",
                    init = "{name: i, resources: {requests: {cpu: 1}}}";
  const std::string granted = "containerStatuses: [{name: c, resources: {requests: {cpu: 70m}, limits: {cpu: 900m}}}]";
  const Row rows[] = {
      {"a limit sets the request", asking("limits: {cpu: 2}"), "", 2000, 2000},
      {"sidecar before init", app + ", initContainers: [" + sidecar + ", " + init + "]", "", 1050, 200},
      {"sidecar after init", app + ", initContainers: [" + init + ", " + sidecar + "]", "", 1000, 200},
      {"overhead", app + ", overhead: {cpu: 5m}", "", 105, 205},
      {"overhead makes no limit", asking("requests: {cpu: 1}") + ", overhead: {cpu: 5m}", "", 1005, 0},
      {"pod level", app + ", resources: {requests: {cpu: 3}, limits: {cpu: 4}}, overhead: {cpu: 5m}", "", 3005, 4005},
      {"resize", app, granted, 100, 900},
      {"infeasible resize", app, granted + ", conditions: [{type: PodResizePending, reason: Infeasible}]", 70, 900},
  };
  for (const Row& row : rows) {
    const PodPtr made = pod("p", row.spec, row.status);
    EXPECT_EQ(amountIn(made->effective->requests, kCpu).value, row.request) << row.name;
    EXPECT_EQ(amountIn(made->effective->limits, kCpu).value, row.limit) << row.name;
  }
}

TEST(EffectiveRequests, RoundsTheTotalAndNotEachPart) {
  const PodPtr made =
      pod("p", "containers: [{name: a, resources: &r {requests: {memory: 1500m}}}, {name: b, resources: *r}]");
  EXPECT_EQ(amountIn(made->effective->requests, kMemory), Amount(3));
}

TEST(EffectiveRequests, IsTheMostThatEverRunsAtOnce) {
  EXPECT_TRUE(rc::check([] {
    PodResourceSpec ask;
    int64_t running = 0, most = 0;
    const auto start = [&](Role role) {
      const int64_t cpu = *rc::gen::inRange(0, 1000);
      ask.containers.push_back({"c", role, {{{"cpu", Quantity::parse(std::to_string(cpu) + "m")}}}});
      most = std::max(most, running + cpu);
      if (role != Role::Init) running += cpu;
    };
    for (int i = *rc::gen::inRange(0, 6); i > 0; --i) start(*rc::gen::element(Role::Init, Role::Sidecar));
    for (int i = *rc::gen::inRange(1, 4); i > 0; --i) start(Role::App);
    RC_ASSERT(amountIn(effectiveRequestsOf(ask).requests, kCpu).value == most);
  }));
}

TEST(Selector, IsKubectls) {
  const Labels labels{{"a", "1"}, {"x.io/b", ""}};
  for (const auto* text : {"", "a=1", "a == 1", "a!=2", "c!=2", "a in (2, 1),!c", "c notin (1)", "x.io/b=", "a>0"}) {
    EXPECT_TRUE(matches(parseSelector(text), labels)) << text;
  }
  for (const auto* text : {"a=2", "c", "!a", "a notin (1)", "a=1,c=1", "a<1"})
    EXPECT_FALSE(matches(parseSelector(text), labels)) << text;
  for (const auto* text : {"=1", "a=1,", "a in 1", "a in (1", "a b", "a>x"})
    EXPECT_THROW(parseSelector(text), Error) << text;
}

}  // namespace allot::test
