// Each kill must become one record, in whatever order and however late the log and the counters show it.
#include "agent/oom/join.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace allot::oom {
namespace {

constexpr Duration kTick = 50ms;
/// How long the detector lets evidence wait.
constexpr Duration kDelay = 400ms;

enum class Version { V1, V2 };

/// A host with the cgroups /pod/a and /pod/b. A test plays the kernel, and says when the agent looks.
class Host {
 public:
  explicit Host(Version version = Version::V2, bool hostRoot = true) : mount_{folder_, version == Version::V2} {
    make("/pod/a");
    make("/pod/b");
    tree_.emplace(cgroup::Mounts{.memory = mount_, .hostRoot = hostRoot}, "");
    evidence_.hostPrefix = hostRoot ? "" : "/ours";
  }
  Host(Host&&) = delete;
  ~Host() { std::filesystem::remove_all(folder_); }

  // What the kernel does.
  void make(const std::string& path) { makeDirectory(folder_ + path); }
  void remove(const std::string& path) { std::filesystem::remove_all(folder_ + path); }
  void killAsGroup(const std::string& path) { std::ofstream(mount_.file(path, "memory.oom.group")) << "1\n"; }
  void count(std::string path, int64_t processes = 1, int64_t groups = 0) {
    for (; path != "/"; path = mount_.v2 ? parentOf(path) : "/") countOnlyAt(path, processes, groups);
  }
  void countOnlyAt(const std::string& path, int64_t processes = 1, int64_t groups = 0) {
    cgroup::OomCounters& total = totals_[path];
    total.kills += processes;
    total.groupKills += groups;
    std::ofstream(mount_.file(path, mount_.v2 ? "memory.events" : "memory.oom_control"))
        << fmt::format("oom_kill {}\noom_group_kill {}\n", total.kills, total.groupKills);
  }
  void logSummary(const std::string& path, int pid) {
    log(fmt::format("oom-kill:constraint=CONSTRAINT_MEMCG,oom_memcg={0},task_memcg={0},task=dd,pid={1},uid=0", path,
                    pid));
  }
  void logVictim(int pid) { log(fmt::format("Memory cgroup out of memory: Killed process {} (dd) total-vm:9kB", pid)); }
  void logGroup(const std::string& path) {
    log(fmt::format("Tasks in {} are going to be killed due to memory.oom.group set", path));
  }
  void logKill(const std::string& path, int pid) {
    logSummary(path, pid);
    logVictim(pid);
  }
  void kill(const std::string& path, int pid) {
    count(path);
    logKill(path, pid);
  }

  // What the agent does. One poll is the same steps as in Detector::poll.
  void poll() {
    for (LogLine& line : std::exchange(unread_, {})) {
      line.time = now_;
      parser_.add(line, evidence_.logged);
    }
    tree_->refresh();
    readCounters();
    for (Kill& kill : join(evidence_, *tree_, now_ - kDelay)) kills_.push_back(std::move(kill));
  }
  void readCounters() { counters_.read(*tree_, now_, evidence_.counted); }
  /// Polls now, and then at each tick of `duration`.
  void run(Duration duration) {
    poll();
    for (const Time end = now_ + duration; now_ < end; poll()) now_ += kTick;
  }
  /// Time passes, but the agent doesn't get to run.
  void stall(Duration duration) { now_ += duration; }
  /// The agent starts again from a bookmark that is older than every kill. Only for tests without log lines.
  void crash() {
    counters_ = Counters({});
    evidence_ = {};
  }

  /// Each record as "CGROUP PID xPROCESSES", once all evidence is used. As in the aggregator, an ID counts once.
  std::vector<std::string> records() {
    run(1s);
    EXPECT_TRUE(evidence_.empty());
    std::set<std::string> ids;
    std::vector<std::string> records;
    for (const Kill& kill : kills_) {
      if (!ids.insert(kill.id).second) continue;
      const std::string pid = kill.pid ? std::to_string(*kill.pid) : "?";
      records.push_back(fmt::format("{} {} x{}", kill.cgroup, pid, kill.processes.value_or(0)));
    }
    return records;
  }

 private:
  void log(std::string text) { unread_.push_back({.stamp = now_ - kBoot + ++lines_ * 1us, .text = std::move(text)}); }

  static constexpr Time kBoot{1000h};
  const std::string folder_ = testing::TempDir() + randomId();
  const cgroup::Mount mount_;
  Time now_ = kBoot + 1h;
  ByName<cgroup::OomCounters> totals_;
  std::vector<LogLine> unread_;
  int64_t lines_ = 0;

  std::optional<cgroup::Tree> tree_;
  LogParser parser_;
  Counters counters_{{}};
  Evidence evidence_;
  std::vector<Kill> kills_;
};

struct Case {
  std::string name;
  std::function<void(Host&)> play;
  std::vector<std::string> records;
};

void check(const std::vector<Case>& cases, Version version, bool hostRoot = true) {
  for (const Case& each : cases) {
    SCOPED_TRACE(fmt::format("{}, on {}", each.name, version == Version::V1 ? "v1" : "v2"));
    Host host(version, hostRoot);
    each.play(host);
    EXPECT_THAT(host.records(), testing::UnorderedElementsAreArray(each.records));
  }
}

void checkOnBothVersions(const std::vector<Case>& cases) {
  check(cases, Version::V1);
  check(cases, Version::V2);
}

std::function<void(Host&)> countThenLine(Duration gap) {
  return [gap](Host& host) {
    host.count("/pod/a");
    host.run(gap);
    host.logKill("/pod/a", 7);
  };
}

std::function<void(Host&)> lineThenCount(Duration gap) {
  return [gap](Host& host) {
    host.logKill("/pod/a", 7);
    host.run(gap);
    host.count("/pod/a");
  };
}

std::function<void(Host&)> stallBetweenCountAndLine(Duration stall) {
  return [stall](Host& host) {
    host.count("/pod/a");
    host.poll();
    host.logKill("/pod/a", 7);
    host.stall(stall);
  };
}

std::function<void(Host&)> twoKills(const std::string& secondCgroup, Duration gap) {
  return [=](Host& host) {
    host.kill("/pod/a", 7);
    if (gap > 0s) host.run(gap);
    host.kill(secondCgroup, 8);
  };
}

/// Process 7 is chosen, and the kernel goes on to the rest of its group.
void beginGroupKill(Host& host) {
  host.killAsGroup("/pod/a");
  host.kill("/pod/a", 7);
  host.count("/pod/a", 0, 1);
  host.logGroup("/pod/a");
}

void killMember(Host& host, int pid) {
  host.count("/pod/a");
  host.logVictim(pid);
}

}  // namespace

TEST(Join, OneKillIsOneRecord) {
  checkOnBothVersions({
      {"the count and the line in one tick", [](Host& host) { host.kill("/pod/a", 7); }, {"/pod/a 7 x1"}},
      {"only the count", [](Host& host) { host.count("/pod/a"); }, {"/pod/a ? x1"}},
      {"only the line", [](Host& host) { host.logKill("/pod/a", 7); }, {"/pod/a 7 x1"}},
      {"the line a tick after the count", countThenLine(kTick), {"/pod/a 7 x1"}},
      {"the line just in time", countThenLine(kDelay - kTick), {"/pod/a 7 x1"}},
      {"the line after the count was reported", countThenLine(2s), {"/pod/a ? x1"}},
      {"the count a tick after the line", lineThenCount(kTick), {"/pod/a 7 x1"}},
      {"the count after the line was reported", lineThenCount(2s), {"/pod/a 7 x1"}},
      {"the agent stalls between the count and the line", stallBetweenCountAndLine(500ms), {"/pod/a 7 x1"}},
      {"the agent stalls for a minute", stallBetweenCountAndLine(1min), {"/pod/a ? x1"}},
      {"the summary and the victim's line in different ticks",
       [](Host& host) {
         host.logSummary("/pod/a", 7);
         host.run(1s);
         host.count("/pod/a");
         host.logVictim(7);
       },
       {"/pod/a 7 x1"}},
      {"a line without a summary", [](Host& host) { killMember(host, 7); }, {"/pod/a 7 x1"}},
      {"a late line without a summary",
       [](Host& host) {
         host.count("/pod/a");
         host.run(2s);
         host.logVictim(7);
       },
       {"/pod/a ? x1"}},
      {"the cgroup is removed at once",
       [](Host& host) {
         host.kill("/pod/a", 7);
         host.remove("/pod/a");
       },
       {"/pod/a 7 x1"}},
  });
}

TEST(Join, TwoKillsAreTwoRecords) {
  checkOnBothVersions({
      {"in one tick", twoKills("/pod/a", 0s), {"/pod/a 7 x1", "/pod/a 8 x1"}},
      {"a tick apart", twoKills("/pod/a", kTick), {"/pod/a 7 x1", "/pod/a 8 x1"}},
      {"the second after the first was reported", twoKills("/pod/a", 1s), {"/pod/a 7 x1", "/pod/a 8 x1"}},
      {"in two cgroups", twoKills("/pod/b", 0s), {"/pod/a 7 x1", "/pod/b 8 x1"}},
      {"only counts", [](Host& host) { host.count("/pod/a", 2); }, {"/pod/a ? x1", "/pod/a ? x1"}},
      {"the same PID is chosen again",
       [](Host& host) {
         host.kill("/pod/a", 7);
         host.run(1s);
         host.kill("/pod/a", 7);
       },
       {"/pod/a 7 x1", "/pod/a 7 x1"}},
      {"the first line is lost",
       [](Host& host) {
         host.count("/pod/a");
         host.run(1s);
         host.kill("/pod/a", 8);
       },
       {"/pod/a ? x1", "/pod/a 8 x1"}},
      {"a count in one cgroup, and a line for another",
       [](Host& host) {
         host.count("/pod/a");
         host.run(1s);
         host.logKill("/pod/b", 8);
       },
       {"/pod/a ? x1", "/pod/b 8 x1"}},
      {"a count, and a line long after it", countThenLine(15s), {"/pod/a ? x1", "/pod/a 7 x1"}},
      {"a line, and a count long after it", lineThenCount(15s), {"/pod/a 7 x1", "/pod/a ? x1"}},
      {"the first line has no summary",
       [](Host& host) {
         killMember(host, 7);
         host.run(kTick);
         host.kill("/pod/a", 8);
       },
       {"/pod/a 7 x1", "/pod/a 8 x1"}},
      {"a line without a summary takes the oldest count, though a later line names that cgroup too",
       [](Host& host) {
         killMember(host, 7);
         host.run(100ms);
         host.kill("/pod/a", 8);
         host.count("/pod");
       },
       {"/pod/a 7 x1", "/pod/a 8 x1", "/pod ? x1"}},
      {"a line without a summary is given the count of a kill whose line is late",
       [](Host& host) {
         host.count("/pod/b");
         host.logVictim(7);
         host.count("/pod/a");
         host.run(1s);
         host.logKill("/pod/a", 8);
       },
       {"/pod/a 7 x1", "/pod/b ? x1"}},
      {"a restart reads in one step what was reported in two",
       [](Host& host) {
         host.count("/pod/a");
         host.run(1s);
         host.count("/pod/a");
         host.poll();
         host.crash();
       },
       {"/pod/a ? x1", "/pod/a ? x1"}},
  });
}

TEST(Join, AGroupKillIsOneRecord) {
  const std::vector<Case> cases{
      {"the first victim is logged and counted twice",
       [](Host& host) {
         beginGroupKill(host);
         for (const int pid : {6, 7, 8}) killMember(host, pid);
       },
       {"/pod/a 7 x3"}},
      {"the lines take a second, as on a serial console",
       [](Host& host) {
         beginGroupKill(host);
         for (int pid = 10; pid < 20; ++pid) {
           host.run(100ms);
           killMember(host, pid);
         }
       },
       {"/pod/a 7 x11"}},
      {"the first victim's second line is late",
       [](Host& host) {
         beginGroupKill(host);
         host.run(1s);
         killMember(host, 7);
       },
       {"/pod/a 7 x1"}},
      {"the cgroup is removed when only the first victim has been read",
       [](Host& host) {
         beginGroupKill(host);
         host.poll();
         for (const int pid : {8, 9}) killMember(host, pid);
         host.remove("/pod/a");
       },
       {"/pod/a 7 x3"}},
      {"without the log, the counter rises over two ticks",
       [](Host& host) {
         host.killAsGroup("/pod/a");
         host.count("/pod/a");
         host.run(kTick);
         host.count("/pod/a", 2, 1);
       },
       {"/pod/a ? x3"}},
      {"without the log, the kernel counts two group kills a tick apart",
       [](Host& host) {
         host.killAsGroup("/pod/a");
         host.count("/pod/a", 2, 1);
         host.run(kTick);
         host.count("/pod/a", 2, 1);
       },
       {"/pod/a ? x2", "/pod/a ? x2"}},
      {"without the log, an old kernel kills two groups a second apart",
       [](Host& host) {
         host.killAsGroup("/pod/a");
         host.count("/pod/a", 2);
         host.run(1s);
         host.count("/pod/a", 3);
       },
       {"/pod/a ? x2", "/pod/a ? x3"}},
  };
  check(cases, Version::V2);
}

TEST(Join, AKillThatAParentCountsTooIsOneRecord) {
  const std::vector<Case> cases{
      {"the child shows it first",
       [](Host& host) {
         host.countOnlyAt("/pod/a");
         host.poll();
         host.countOnlyAt("/pod");
       },
       {"/pod/a ? x1"}},
      {"the parent shows it before the child is found",
       [](Host& host) {
         host.make("/pod/new");
         host.count("/pod/new");
         host.readCounters();
         host.logKill("/pod/new", 7);
       },
       {"/pod/new 7 x1"}},
      {"the parent never shows it, as with the mount option memory_localevents",
       [](Host& host) { host.countOnlyAt("/pod/a"); },
       {"/pod/a ? x1"}},
  };
  check(cases, Version::V2);
}

TEST(Join, AKillOutsideOurPartOfTheHostIsNoRecord) {
  const std::vector<Case> cases{
      {"with a summary", [](Host& host) { host.logKill("/theirs", 9); }, {}},
      {"without a summary", [](Host& host) { host.logVictim(9); }, {}},
      {"without a summary, just before a kill of ours",
       [](Host& host) {
         host.logVictim(9);
         host.run(kTick);
         host.count("/pod/a");
         host.logKill("/ours/pod/a", 7);
       },
       {"/pod/a 7 x1"}},
  };
  check(cases, Version::V2, false);
}

TEST(Join, GivesAsManyRecordsAsThereWereKills) {
  EXPECT_TRUE(rc::check([] {
    Host host(*rc::gen::element(Version::V1, Version::V2));
    const auto letTimePass = [&] {
      const Duration duration = *rc::gen::element<Duration>(0ms, 50ms, 350ms, 450ms);
      if (*rc::gen::element(true, false)) {
        host.run(duration);
      } else {
        host.stall(duration);
      }
    };
    const int kills = *rc::gen::inRange(1, 6);
    for (int pid = 1; pid <= kills; ++pid) {
      const auto path = *rc::gen::element<std::string>("/pod/a", "/pod/b");
      if (*rc::gen::element(true, false)) host.logSummary(path, pid);
      host.count(path);
      letTimePass();
      host.logVictim(pid);
      letTimePass();
    }
    RC_ASSERT(std::ssize(host.records()) == kills);
  }));
}

}  // namespace allot::oom
