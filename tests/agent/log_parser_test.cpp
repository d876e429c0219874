#include "agent/oom/log_parser.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace allot::oom {
namespace {

std::deque<LoggedKill> parse(const std::vector<std::string>& lines) {
  LogParser parser;
  std::deque<LoggedKill> kills;
  for (const auto& line : lines) parser.add({.text = line}, kills);
  return kills;
}

std::string victim(int pid, std::string_view name = "dd") {
  return fmt::format(
      "Memory cgroup out of memory: Killed process {} ({}) total-vm:9kB, anon-rss:5kB, file-rss:2kB, shmem-rss:1kB, "
      "UID:0",
      pid, name);
}

std::string group(std::string_view path) {
  return fmt::format("Tasks in {} are going to be killed due to memory.oom.group set", path);
}

}  // namespace

TEST(KernelLog, TakesOnlyTheKernelsOwnLines) {
  EXPECT_EQ(parseLogRecord("3,12,5000001,-;a\\x5cb\n KEY=1\n").value().text, "a\\b");
  EXPECT_EQ(parseLogRecord("<3>[    5.000001] text").value().stamp, Uptime(5'000'001));
  EXPECT_FALSE(parseLogRecord("12,13,5000002,-;Out of memory: Killed process 1 (forged)"));
}

TEST(KernelLog, PassesOverStampsThatNoKernelWrites) {
  for (const auto* record : {"3,1,-5,-;a", "3,1,9223372036854775807,-;a", "<3>[9223372036854775807.000001] a",
                             "<3>[1.9223372036854775807] a", "<3>[-1.000001] a"}) {
    EXPECT_FALSE(parseLogRecord(record)) << record;
  }
}

TEST(LogParser, LeavesOutASizeThatIsNegativeOrTooLarge) {
  const auto kills =
      parse({"Out of memory: Killed process 9 (sh) total-vm:9kB, anon-rss:19007199254740991kB, file-rss:-1kB, "
             "shmem-rss:2kB"});
  EXPECT_EQ(kills.at(0).memory, Bytes(2048));
}

TEST(LogParser, JoinsASummaryWithItsOwnVictimOnly) {
  const auto kills = parse(
      {"memory: usage 8192kB, limit 8192kB, failcnt 3",
       "oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),oom_memcg=/a,task_memcg=/a/b,task=x,pid=1,pid=7,uid=0",
       victim(7, "a (b) c"), victim(8)});
  ASSERT_EQ(kills.size(), 2);
  EXPECT_EQ(std::tie(kills[0].cgroup, kills[0].limitCgroup, kills[0].process), std::tuple("/a/b", "/a", "a (b) c"));
  EXPECT_EQ(kills[0].limit, Bytes(8 << 20));
  EXPECT_EQ(kills[0].memory, Bytes(8 << 10));
  EXPECT_EQ(kills[1].cgroup, "");
}

TEST(LogParser, TellsGroupsApartWithoutSummaries) {
  const auto kills = parse({victim(2), group("/a"), victim(1), victim(2), victim(5), group("/b"), victim(5)});
  ASSERT_EQ(kills.size(), 2);
  EXPECT_EQ(kills[0].members, (std::multiset<int64_t>{1, 2}));
  EXPECT_EQ(kills[1].cgroup, "/b");
  EXPECT_EQ(kills[1].pid, 5);
}

}  // namespace allot::oom
