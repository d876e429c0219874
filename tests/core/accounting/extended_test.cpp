#include "core/accounting/extended.h"

#include <gtest/gtest.h>

#include "tests/core/builders.h"
#include "tests/core/scaling/objects.h"

namespace allot::test {
namespace {

using State = Health::State;
const std::string kDongle = "example.com/dongle";

ObjectPtr registration(const char* name, Registration spec, Duration age = 0s) {
  if (spec.resource.empty()) spec.resource = kDongle;
  spec.meta.created = Time() + 24h - age;
  return objects::named(name, std::move(spec), "");
}

ObjectPtr dongles(int64_t amount) { return registration("dongles", {.amount = Amount(amount)}); }

/// How many dongles node n has, and where they came from.
struct Dongles {
  std::optional<int64_t> capacity;
  std::optional<int64_t> allocatable;
  bool addedByAgent = true;
  bool fromFlag = false;
};

Snapshot clusterWith(Dongles present, const std::vector<ObjectPtr>& registrations, State health = State::Listed) {
  Snapshot snapshot = cluster({pod("user", asking("limits: {example.com/dongle: 3}"))});
  Node node = *snapshot.node("n");
  node.labels = {{"pool", "a"}};
  if (present.capacity) node.state.capacity[kDongle] = Amount(*present.capacity);
  if (present.allocatable) node.allocatable[kDongle] = Amount(*present.allocatable);
  if (present.capacity && present.addedByAgent)
    node.state.owned[kDongle] = {Amount(*present.capacity), present.fromFlag};
  snapshot.setNodes({{"n", std::make_shared<Node>(std::move(node))}});
  snapshot.putObjects(registrations);
  objects::setHealth(snapshot, Registration::kKind, health);
  return snapshot;
}

TEST(InstructionFor, RemovesOnlyWhatIsOursAndProvenUnwanted) {
  struct Case {
    const char* name;
    Dongles present;
    std::vector<ObjectPtr> registrations;
    State health;
    CapacityInstruction expected;
  };
  const CapacityInstruction nothing;
  const CapacityInstruction remove{.remove = {kDongle}};
  const auto set = [](int64_t amount) { return CapacityInstruction{.set = {{kDongle, Amount(amount)}}}; };
  Registration unreadable;
  unreadable.error = "spec.amount is missing";
  const Case cases[] = {
      {"a new registration", {}, {dongles(4)}, State::Listed, set(4)},
      {"a matching selector",
       {},
       {registration("r", {.amount = Amount(4), .nodeSelector = {{"pool", "a"}}})},
       State::Listed,
       set(4)},
      {"the older of two wins",
       {},
       {dongles(4), registration("older", {.amount = Amount(2)}, 1h)},
       State::Listed,
       set(2)},
      {"the whole list lacks it", {4}, {}, State::Listed, remove},
      {"the list has not come", {4}, {}, State::Pending, nothing},
      {"the list fails", {4}, {}, State::Failed, nothing},
      {"the CRD is not installed", {4}, {}, State::NotServed, nothing},
      {"a tombstone is proof", {4}, {registration("r", {.removed = true})}, State::NotServed, remove},
      {"the node no longer matches",
       {4},
       {registration("r", {.nodeSelector = {{"pool", "b"}}})},
       State::Listed,
       remove},
      {"another registration may be in a list that has not come",
       {4},
       {registration("r", {.nodeSelector = {{"pool", "b"}}})},
       State::Pending,
       nothing},
      {"an unreadable registration may be for it", {4}, {registration("r", unreadable)}, State::Listed, nothing},
      {"a device plugin's resource", {.capacity = 4, .addedByAgent = false}, {}, State::Listed, nothing},
      {"one that the agent's flag sets", {.capacity = 4, .fromFlag = true}, {}, State::Listed, nothing},
  };
  for (const Case& it : cases) {
    const Snapshot snapshot = clusterWith(it.present, it.registrations, it.health);
    EXPECT_TRUE(instructionFor(snapshot, *snapshot.node("n")) == it.expected) << it.name;
  }
}

TEST(ExtendedResources, SayHowFarEachNodeHasGot) {
  struct Case {
    const char* name;
    Dongles present;
    std::vector<ObjectPtr> registrations;
    std::vector<std::string_view> states;
    std::vector<std::string> notices;
  };
  const Case cases[] = {
      {"not yet applied", {}, {dongles(4)}, {"pending"}},
      {"not yet allocatable", {4}, {dongles(4)}, {"pending"}},
      {"applied", {4, 4}, {dongles(4)}, {"ready"}},
      {"a changed amount", {4, 4}, {dongles(8)}, {"pending"}},
      {"unregistered", {4, 4}, {}, {"removing"}},
      {"set by the agent's flag", {.capacity = 4, .allocatable = 4, .fromFlag = true}, {}, {"ready"}},
      {"a device plugin has the name",
       {.capacity = 2, .allocatable = 2, .addedByAgent = false},
       {dongles(4)},
       {"failed"}},
      {"no node matches", {}, {registration("r", {.nodeSelector = {{"pool", "b"}}})}, {}, {"no-node-matches"}},
      {"an older registration wins",
       {2, 2},
       {dongles(4), registration("older", {.amount = Amount(2)}, 1h)},
       {"ready"},
       {"registration-shadowed"}},
  };
  for (const Case& it : cases) {
    const Snapshot snapshot = clusterWith(it.present, it.registrations);
    Notices notices;
    std::vector<std::string_view> states;
    for (const ResourceView& view : extendedResourcesOf(snapshot, notices)) {
      for (const ResourceOnNode& node : view.nodes) states.push_back(node.state);
    }
    EXPECT_EQ(states, it.states) << it.name;
    EXPECT_EQ(objects::codesOf(notices), it.notices) << it.name;
  }
}

TEST(Shortfalls, AreNodesThatShrinkBelowWhatTheirPodsRequest) {
  struct Case {
    const char* name;
    int64_t before;
    std::vector<ObjectPtr> after;
    size_t shortfalls;
  };
  // The node's pod requests 3.
  const Case cases[] = {
      {"down to what is requested", 4, {dongles(3)}, 0},
      {"below it", 4, {dongles(2)}, 1},
      {"removed", 4, {}, 1},
      {"too few already, but rising", 1, {dongles(2)}, 0},
  };
  for (const Case& it : cases) {
    const Dongles present{it.before, it.before};
    EXPECT_EQ(shortfalls(clusterWith(present, {dongles(it.before)}), clusterWith(present, it.after), kDongle).size(),
              it.shortfalls)
        << it.name;
  }
}

}  // namespace
}  // namespace allot::test
