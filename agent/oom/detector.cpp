#include "agent/oom/detector.h"

#include "agent/oom/recorder.h"
#include "shared/base/error.h"
#include "shared/base/log.h"

namespace allot::oom {
namespace {

/// Long enough for the rest of a group's lines, and for the kubelet to name a new container.
constexpr Duration kSettle = 400ms;

std::string bootId() {
  return std::string(trim(cgroup::readKernelFile("/proc/sys/kernel/random/boot_id")).substr(0, 8));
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
    log_.emplace(sameBoot ? saved_->log : saved_ ? std::optional(Uptime(-1)) : std::nullopt);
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

Duration Detector::patience() const {
  if (!evidence_.empty() || readAgain_) return 50ms;
  // Without a log to wake us, a v1 container's counter must be read before the runtime removes it.
  return fd() < 0 && tree_.mounts().kernel ? 50ms : 1s;
}

/// The kernel's total is one cheap read, and spares one for each cgroup while nothing is killed.
bool Detector::kernelKilled() {
  if (!tree_.mounts().kernel) return true;
  const auto total = cgroup::keyedNumber(vmstat_.read(), "oom_kill");
  return !total || std::exchange(kernelKills_, total) != total;
}

void Detector::gather(Time present) {
  const bool killed = kernelKilled();
  // The total moves a moment before the counters and the log do.
  const bool due = std::exchange(readAgain_, killed && kernelKills_) || killed || !evidence_.empty();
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
  moved_ = true;
}

std::vector<Kill> Detector::poll(bool final) {
  const Time present = now();
  gather(present);
  // Evidence from the future means that the clock was set back.
  for (auto& logged : evidence_.logged) logged.time = std::min(logged.time, now());
  for (auto& counted : evidence_.counted) counted.time = std::min(counted.time, present);
  std::vector<Kill> kills = join(evidence_, tree_, final ? Time::max() : present - kSettle);
  for (Kill& kill : kills) kill.id = fmt::format("{}-{}", boot_, kill.id);
  for (Kill& kill : journal_.read()) kills.push_back(std::move(kill));
  if (kills.empty()) return kills;
  moved_ = true;
  tree_.findNames();
  for (Kill& kill : kills) addRecording(kill, tree_);
  return kills;
}

void Detector::commit() {
  // Until the bookmark moves, a restart reads the same kills again, and gives them the same ids.
  if (!evidence_.empty() || !std::exchange(moved_, false)) return;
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
