#include "aggregator/controllers/kills/kill_event_controller.h"

#include <gtest/gtest.h>

#include <functional>

#include "tests/aggregator/runtime/fake_replica.h"

namespace allot::test {
namespace {

struct Kills {
  /// It happened 30 seconds before the controller started, plus a second for each earlier one.
  void add(const std::string& ns, const Strings& sources = {"kernel-log"}) {
    const int64_t sequence = std::ssize(replica.journal.kills) + 1;
    const Kill kill{.id = std::to_string(sequence),
                    .time = clock.now().wall - 31s + 1s * sequence,
                    .podUid = "uid-web",
                    .ns = ns,
                    .pod = "web",
                    .container = "main",
                    .sources = sources};
    replica.journal.kills.push_back({.sequence = sequence, .kill = kill});
  }

  void addLastLeadersEvent(const std::string& time) {
    cluster.put("/api/v1/namespaces/default/events/theirs",
                fmt::format("{{metadata: {{creationTimestamp: '{0}'}}, firstTimestamp: '{0}', reason: OOMKilled,"
                            " involvedObject: {{fieldPath: 'spec.containers{{main}}'}}}}",
                            time));
  }

  FakeCluster cluster;
  FakeClock clock;
  FakeReplica replica{cluster, clock};
  KillEventController controller{replica.journal, clock.now().wall};
};

TEST(KillEventController, LeavesOneEventForEachKill) {
  const struct {
    const char* name;
    std::function<void(Kills&)> given;
    size_t events;
    size_t stillUnannounced;
  } cases[] = {
      {"one kill", [](Kills& kills) { kills.add("default"); }, 1, 0},
      {"a kill that is too old",
       [](Kills& kills) {
         kills.add("default");
         kills.clock.advance(2h);
       },
       0, 1},
      {"the last leader has announced it under another name",
       [](Kills& kills) {
         kills.add("default", {"pod-status"});
         kills.addLastLeadersEvent("2030-01-07T08:58:31Z");
       },
       1, 0},
      {"the last leader's Event is for an earlier kill",
       [](Kills& kills) {
         kills.add("default", {"pod-status"});
         kills.addLastLeadersEvent("2030-01-07T08:58:10Z");
       },
       2, 0},
      {"a refused Event is given up",
       [](Kills& kills) {
         kills.add("troubled");
         kills.cluster.intercept = failing("POST", "/troubled/", failure(403));
       },
       0, 0},
      {"a page of failing kills doesn't hold up the next",
       [](Kills& kills) {
         for (const char* ns : {"troubled", "troubled", "troubled", "default"}) kills.add(ns);
         kills.cluster.intercept = failing("POST", "/troubled/", failure(500));
       },
       1, 3},
      {"a full disk keeps it from being marked",
       [](Kills& kills) {
         kills.add("default");
         kills.replica.journal.diskIsFull = true;
       },
       1, 1},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    Kills kills;
    each.given(kills);
    kills.replica.run(kills.controller, 10s);
    EXPECT_EQ(kills.cluster.eventReasons(), Strings(each.events, "OOMKilled"));
    EXPECT_EQ(kills.replica.journal.kills.size(), each.stillUnannounced);
    EXPECT_LE(kills.cluster.count("POST", "/events"), 16);
  }
}

}  // namespace
}  // namespace allot::test
