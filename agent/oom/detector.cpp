#include "agent/oom/detector.h"

#include "agent/oom/flight_recorder.h"
#include "shared/base/error.h"
#include "shared/base/log.h"

namespace allot::oom {
namespace {

/// A kill is reported only after this delay. That is long enough for the rest of a group's lines to be logged, and for
/// the kubelet to name a new container.
constexpr Duration kEvidenceDelay = 400ms;
/// A burst of new cgroups wakes the agent far more often than systemd-oomd acts.
constexpr Duration kReadOomdCountersEvery = 500ms;

std::string bootId() {
  return std::string(trim(cgroup::readKernelFile("/proc/sys/kernel/random/boot_id")).substr(0, 8));
}

/// Evidence from the future means that the clock was set back. It must not wait until the clock has caught up.
void moveBackTo(Time present, Evidence& evidence) {
  for (LoggedKill& logged : evidence.logged) {
    logged.time = std::min(logged.time, present);
    logged.lastLineTime = std::min(logged.lastLineTime, present);
  }
  for (CountedKill& counted : evidence.counted) {
    counted.time = std::min(counted.time, present);
    counted.lastRiseTime = std::min(counted.lastRiseTime, present);
  }
}

}  // namespace

Detector::Detector(cgroup::Tree& tree, const Options& options)
    : tree_(tree),
      bookmarkFile_(options.bookmarkFile),
      boot_(bootId()),
      saved_(loadBookmark(bookmarkFile_)),
      journal_(options.journalFolder, saved_ ? saved_->journal : now()) {
  const bool sameBoot = saved_ && saved_->boot == boot_;
  if (!options.useKernelLog) {
    whyNoLog_ = "--no-kernel-log is set";
  } else if (!tree.mounts().kernel) {
    whyNoLog_ = "--cgroup-root is not this kernel's";
  } else {
    std::optional<Uptime> readAfter;                              // At the very first start, only new lines are read.
    if (saved_) readAfter = sameBoot ? saved_->log : Uptime(-1);  // After a reboot, the whole log is new.
    log_.emplace(readAfter);
    whyNoLog_ = log_->failure();
    if (!whyNoLog_.empty()) log_.reset();
  }
  if (sameBoot) {
    counters_ = Counters(saved_->counters);
    evidence_.hostPrefix = saved_->hostPrefix;
  }
  if (!saved_) {
    counters_.read(tree_, now(), evidence_.counted);
    evidence_.counted.clear();
    commit();
  }
}

Duration Detector::pollInterval() const {
  if (!evidence_.empty() || readAgain_) return 50ms;
  // Without a log to wake us, a v1 container's counter must be read before the runtime removes it.
  return fd() < 0 && tree_.mounts().kernel ? 50ms : 1s;
}

/// The kernel's total is one cheap read. While it stands still, no cgroup's counter needs to be read.
bool Detector::kernelKillCountChanged() {
  if (!tree_.mounts().kernel) return true;
  const auto total = cgroup::keyedNumber(vmstat_.read(), "oom_kill");
  return !total || std::exchange(kernelKills_, total) != total;
}

void Detector::gather(Time present) {
  const bool killed = kernelKillCountChanged();
  // The total moves a moment before the counters and the log do.
  const bool due = readAgain_ || killed || !evidence_.empty();
  readAgain_ = killed && kernelKills_.has_value();
  const auto lines = log_ && (due || fd() >= 0) ? log_->read() : std::vector<LogLine>();
  for (const LogLine& line : lines) parser_.add(line, evidence_.logged);
  if (!due && evidence_.empty()) return;
  tree_.refresh();
  counters_.read(tree_, present, evidence_.counted);
  // The victim's cgroup may be about to go, and its limit with it.
  for (const CountedKill& count : evidence_.counted) {
    cgroup::Cgroup* victim = lookup(tree_.live(), count.cgroup);
    if (victim != nullptr && !victim->enforced.memoryLimit) victim->enforced = victim->reader.enforced();
  }
  bookmarkChanged_ = true;
}

void Detector::gatherFromOomd(Time present, bool final) {
  for (Kill& kill : journal_.read()) {
    oomdKills_.addLogged(std::move(kill), present);
    bookmarkChanged_ = true;
  }
  if (!final && std::chrono::abs(present - oomdCountersRead_) < kReadOomdCountersEvery) return;
  oomdCountersRead_ = present;
  for (Kill& kill : oomdCounters_.read(tree_, present)) {
    kill.id = fmt::format("{}-{}", boot_, kill.id);
    oomdKills_.addCounted(std::move(kill), present);
  }
}

std::vector<Kill> Detector::poll(bool final) {
  const Time present = now();
  gather(present);
  moveBackTo(now(), evidence_);
  std::vector<Kill> kills = join(evidence_, tree_, final ? Time::max() : present - kEvidenceDelay);
  for (Kill& kill : kills) kill.id = fmt::format("{}-{}", boot_, kill.id);
  gatherFromOomd(present, final);
  for (Kill& kill : oomdKills_.take(present, final)) kills.push_back(std::move(kill));
  if (kills.empty()) return kills;
  bookmarkChanged_ = true;
  tree_.findNames();
  for (Kill& kill : kills) addRecording(kill, tree_);
  return kills;
}

void Detector::commit() {
  // Until the bookmark moves, a restart reads the same kills again, and gives them the same ids.
  if (!evidence_.empty() || !oomdKills_.empty() || !bookmarkChanged_) return;
  bookmarkChanged_ = false;
  Bookmark bookmark{boot_, std::nullopt, journal_.cursor(), evidence_.hostPrefix, counters_.marks()};
  if (log_) bookmark.log = log_->cursor();
  if (bookmark == saved_) return;
  try {
    saveBookmark(bookmarkFile_, bookmark);
    saved_ = std::move(bookmark);
  } catch (const Error& error) {
    log::warning("{}; kills during a restart may be missed", error.what());
  }
}

std::vector<std::string> Detector::notices() const {
  if (log_) return {};
  return {fmt::format("the kernel log is not read ({}): OOM kills have no process name and their cause is inferred{}",
                      whyNoLog_,
                      tree_.mounts().memory.v2 ? "" : "; a kill whose cgroup is removed at once can be missed")};
}

}  // namespace allot::oom
