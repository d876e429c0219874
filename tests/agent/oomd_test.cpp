#include "agent/oom/oomd.h"

#include <gmock/gmock.h>

#include "agent/oom/oomd_join.h"

namespace allot::oom {
namespace {

Kill oomdKill(std::string source, std::string cgroup, Time time) {
  return {.id = source, .time = time, .cgroup = std::move(cgroup), .sources = {source}};
}

}  // namespace

TEST(OomdMessage, NamesTheVictimAndWhatWasWatched) {
  const struct {
    std::string_view message;
    std::string_view cgroup;
    KillScope scope;
  } rows[] = {
      {"Killed /a/b due to memory pressure for /a being 71.00% > 60.00%", "/a/b", KillScope::Parent},
      {"Marked /a/b for killing due to memory pressure for /a/b being 71.00% > 60.00%", "/a/b", KillScope::Own},
      {"Marked /a/tab (1) for killing due to memory used (9) / total (10)", "/a/tab (1)", KillScope::Node},
  };
  for (const auto& row : rows) {
    const Kill kill = parseOomdMessage(row.message).value();
    EXPECT_EQ(kill.cgroup, row.cgroup);
    EXPECT_EQ(kill.scope, row.scope) << row.message;
  }
  EXPECT_FALSE(parseOomdMessage("Considered 159 cgroups for killing, top candidates were:"));
  EXPECT_FALSE(parseOomdMessage("oomd dry-run: Would have tried to kill /a and all its descendants"));
}

TEST(OomdJoin, MakesOneRecordOfEachKill) {
  const Time start(1000s);
  OomdJoin join;
  join.addCounted(oomdKill("cgroup", "/a", start), start);
  EXPECT_THAT(join.take(start, false), testing::IsEmpty());
  join.addLogged(oomdKill("journal", "/a", start), start);
  EXPECT_THAT(join.take(start, false).at(0).sources, testing::ElementsAre("journal", "cgroup"));

  // A hook delays the kill, so that its count comes after the record was made.
  join.addLogged(oomdKill("journal", "/b", start), start);
  EXPECT_EQ(join.take(start + 2s, false).size(), 1);
  join.addCounted(oomdKill("cgroup", "/b", start + 10s), start + 10s);
  EXPECT_TRUE(join.empty());

  // The same service is killed again, twice, and there is no journal.
  for (const Time time : {start + 20s, start + 40s}) {
    join.addCounted(oomdKill("cgroup", "/b", time), time);
    EXPECT_EQ(join.take(time + 2s, false).size(), 1);
  }
}

}  // namespace allot::oom
