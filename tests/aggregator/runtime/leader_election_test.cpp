#include "aggregator/runtime/leader_election.h"

#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "tests/aggregator/runtime/fake_replica.h"

namespace allot::test {
namespace {

const std::string kLease = "/apis/coordination.k8s.io/v1/namespaces/allot/leases/allot";

struct Candidate {
  Candidate(const std::string& identity, FakeCluster& cluster, FakeClock& clock)
      : replica(cluster, clock),
        election({.ns = "allot",
                  .name = "allot",
                  .identity = identity,
                  .placesPods = [this] { return placesPods; },
                  .canWatch = [this](const Snapshot& /*snapshot*/) { return canWatch; }},
                 clock) {}

  bool running = true;
  bool canWatch = true;
  bool placesPods = true;
  FakeReplica replica;
  runtime::LeaderElection election;
};

/// Two replicas, of which `a` leads at first.
struct Pair {
  Pair() { run(3s); }

  void run(Duration duration) {
    for (; duration > 0s; duration -= 1s) {
      for (Candidate* candidate : {&a, &b}) {
        if (candidate->running) candidate->replica.step(candidate->election);
        ASSERT_NE(leader(), "ab");
      }
      clock.advance(1s);
    }
  }
  std::string leader() const {
    return std::string(a.election.term() != 0 ? "a" : "") + (b.election.term() != 0 ? "b" : "");
  }

  FakeCluster cluster;
  FakeClock clock;
  Candidate a{"a", cluster, clock};
  Candidate b{"b", cluster, clock};
};

void shutDownLeader(Pair& pair) {
  pair.a.replica.finish(pair.a.election);
  pair.a.running = false;
}

void outageOfApiServer(Pair& pair) {
  pair.cluster.intercept = [](const http::Request& /*request*/) { return failure(503); };
  pair.a.canWatch = pair.b.canWatch = false;
  pair.run(60s);
  pair.cluster.intercept = nullptr;
  pair.b.canWatch = true;
}

TEST(LeaderElection, ChoosesTheLeader) {
  const struct {
    const char* name;
    std::function<void(Pair&)> happens;
    Duration later;
    std::string leader;
  } cases[] = {
      {"all is well", [](Pair& /*pair*/) {}, 60s, "a"},
      {"the wall clock jumps", [](Pair& pair) { pair.clock.stepWallClock(24h); }, 20s, "a"},
      {"a paused leader stops acting", [](Pair& pair) { pair.a.running = false; }, 5s, ""},
      {"the other waits out the Lease", [](Pair& pair) { pair.a.running = false; }, 9s, ""},
      {"and then takes over", [](Pair& pair) { pair.a.running = false; }, 10s, "b"},
      {"a leader that shuts down hands over at once", shutDownLeader, 1s, "b"},
      {"the Lease is deleted", [](Pair& pair) { pair.cluster.remove(kLease); }, 20s, "a"},
      {"the leader's watches fail briefly", [](Pair& pair) { pair.a.canWatch = false; }, 14s, "a"},
      {"the leader's watches keep failing", [](Pair& pair) { pair.a.canWatch = false; }, 19s, "b"},
      {"and it doesn't take the Lease back", [](Pair& pair) { pair.a.canWatch = false; }, 90s, "b"},
      {"neither replica can watch", [](Pair& pair) { pair.a.canWatch = pair.b.canWatch = false; }, 60s, "a"},
      {"there is no other replica", [](Pair& pair) { pair.a.canWatch = pair.b.running = false; }, 60s, "a"},
      {"an outage doesn't count against the leader's watches", outageOfApiServer, 12s, "a"},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    Pair pair;
    ASSERT_EQ(pair.leader(), "a");
    each.happens(pair);
    pair.run(each.later);
    EXPECT_EQ(pair.leader(), each.leader);
  }
}

TEST(LeaderElection, ALeaderThatWasPausedBeginsANewTerm) {
  Pair pair;
  const uint64_t first = pair.a.election.term();
  pair.run(20s);
  EXPECT_EQ(pair.a.election.term(), first);
  pair.clock.advance(7s);
  pair.run(1s);
  EXPECT_EQ(pair.a.election.term(), first + 1);
}

TEST(LeaderElection, TellsTheOtherWebhookWhetherPodsArePlaced) {
  Pair pair;
  pair.a.placesPods = false;
  pair.run(1s);
  EXPECT_FALSE(pair.b.election.holderPlacesPods());
  pair.a.placesPods = true;
  pair.run(1s);
  pair.a.running = false;
  for (int second = 0; second < 20; ++second) {
    EXPECT_TRUE(pair.b.election.holderPlacesPods()) << "at second " << second << " of a takeover";
    pair.run(1s);
  }
}

TEST(LeaderElection, NeverHasTwoLeadersAndRecoversFromAnyTrouble) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Pair pair;
    pair.cluster.afterWrite = [&](const http::Request& /*request*/) {
      if (random() % 20 == 0) fail(Fault::Unreachable, "the answer is lost");
    };
    for (int round = 0; round < 12; ++round) {
      for (Candidate* candidate : {&pair.a, &pair.b}) {
        candidate->running = random() % 4 != 0;
        candidate->canWatch = random() % 2 != 0;
      }
      pair.run(1s * (random() % 25));
    }
    pair.cluster.afterWrite = nullptr;
    pair.a.running = pair.b.running = pair.b.canWatch = true;
    pair.a.canWatch = false;
    pair.run(35s);
    EXPECT_EQ(pair.leader(), "b");
  }
}

}  // namespace
}  // namespace allot::test
