#include "agent/oom/log_parser.h"

#include "agent/cgroup/kernel_file.h"
#include "shared/base/text.h"

namespace allot::oom {
namespace {

/// No line marks the end of a group kill. Its lines follow each other closely, so a longer gap ends it.
constexpr Duration kGroupGap = 200ms;
constexpr std::string_view kVictimMark = ": Killed process ";

std::optional<int64_t> numberAfter(std::string_view text, std::string_view mark) {
  const size_t at = text.rfind(mark);
  return at == std::string_view::npos ? std::nullopt : cgroup::leadingNumber(text.substr(at + mark.size()));
}

Bytes kibibytesAfter(std::string_view text, std::string_view mark) {
  return Bytes(cgroup::scaled(numberAfter(text, mark), 1024).value_or(0));
}

}  // namespace

void LogParser::add(const LogLine& line, std::deque<LoggedKill>& kills) {
  const std::string_view text = line.text;
  if ((text.starts_with("Memory cgroup out of memory") || text.starts_with("Out of memory")) &&
      contains(text, kVictimMark)) {
    addVictim(line, kills);
  } else if (text.starts_with("oom-kill:")) {
    groupUntil_.reset();
    summary_.pid = numberAfter(text, ",pid=").value_or(0);
    summary_.cgroup = between(text, ",task_memcg=", ",task=").value_or("");
    summary_.limitCgroup = between(text, ",oom_memcg=", ",task_memcg=").value_or("");
  } else if (text.starts_with("memory: usage ")) {
    summary_.limit = kibibytesAfter(text, "limit ");
  } else if (text.starts_with("Tasks in ") && text.ends_with("memory.oom.group set")) {
    beginGroup(*between(text, "Tasks in ", " are going to be killed"), kills);
    groupUntil_ = line.stamp + kGroupGap;
  } else if (contains(text, " invoked oom-killer: ")) {
    groupUntil_.reset();
    summary_ = {};
  }
}

void LogParser::addVictim(const LogLine& line, std::deque<LoggedKill>& kills) {
  const std::string_view text = line.text;
  const std::string_view victim = text.substr(text.find(kVictimMark) + kVictimMark.size());  // PID (NAME) total-vm:...
  const int64_t pid = cgroup::leadingNumber(victim).value_or(0);
  LoggedKill kill = summary_.pid == pid ? summary_ : LoggedKill{};
  summary_ = {};
  kill.stamp = line.stamp;
  kill.time = line.time;
  kill.lastLineTime = line.time;
  kill.pid = pid;
  kill.process = between(victim.substr(0, victim.rfind(") total-vm:")), "(", "\n").value_or("");
  for (const auto* part : {"anon-rss:", "file-rss:", "shmem-rss:"}) kill.memory += kibibytesAfter(victim, part);
  kill.nodeWide = text.starts_with("Out of memory");
  if (kill.nodeWide) kill.limit.reset();

  lastMember_.reset();
  if (groupUntil_ && line.stamp <= *groupUntil_ && !kills.empty() && !kills.back().group.empty()) {
    kills.back().members.insert(pid);
    kills.back().lastLineTime = line.time;
    groupUntil_ = line.stamp + kGroupGap;
    lastMember_ = std::move(kill);
  } else {
    groupUntil_.reset();
    kills.push_back(std::move(kill));
  }
}

void LogParser::beginGroup(std::string_view group, std::deque<LoggedKill>& kills) {
  if (kills.empty()) return;
  if (lastMember_ && kills.back().members.contains(lastMember_->pid)) {
    // The line before this one is always a first victim. It came so soon that we took it for a member of the last
    // group.
    kills.back().members.erase(kills.back().members.find(lastMember_->pid));
    kills.push_back(*lastMember_);
  }
  lastMember_.reset();
  kills.back().group = group;
  if (kills.back().cgroup.empty()) kills.back().cgroup = group;
}

}  // namespace allot::oom
