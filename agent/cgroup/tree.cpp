#include "agent/cgroup/tree.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <set>

namespace allot::cgroup {
namespace {

constexpr Duration kDeepScanEvery = 5min;
constexpr Duration kKeepDeparted = 2min;
constexpr size_t kMaxDeparted = 200;
/// A container's name and limits are set a little after its cgroup is made.
constexpr size_t kSamplesWhileNew = 3;

std::string below(const std::string& path) { return path == "/" ? path : path + "/"; }

bool wasRecreated(const std::vector<unsigned long>& known, const std::vector<unsigned long>& found) {
  for (size_t i = 0; i < known.size(); ++i) {
    if (known[i] != 0 && found[i] != 0 && known[i] != found[i]) return true;
  }
  return false;
}

bool lacksName(const Cgroup& cgroup) {
  const Identity& identity = cgroup.identity;
  return !identity.podUid.empty() && (identity.containerId.empty() ? cgroup.names.pod : cgroup.names.container).empty();
}

}  // namespace

bool isWithin(std::string_view path, std::string_view ancestor) {
  if (ancestor == "/") return true;
  return path.starts_with(ancestor) && (path.size() == ancestor.size() || path[ancestor.size()] == '/');
}

Tree::Tree(Mounts mounts, std::string logFolder)
    : mounts_(std::move(mounts)),
      podNames_(std::move(logFolder)),
      notifier_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)),
      lastDeepScan_(Moment::now()) {
  for (const Mount* mount : {&mounts_.memory, &mounts_.cpu, &mounts_.cpuacct}) {
    if (!mount->folder.empty() && std::ranges::count(folders_, mount->folder) == 0) folders_.push_back(mount->folder);
  }
  add("/", std::vector<unsigned long>(folders_.size(), 1));
  scan("/", true);
}

void Tree::refresh() {
  std::set<std::string> changed;
  bool overflowed = false;
  alignas(inotify_event) std::array<char, 4096> buffer;
  for (ssize_t size = 0; (size = read(fd(), buffer.data(), buffer.size())) > 0;) {
    for (const char* at = buffer.data(); at < buffer.data() + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(at);
      at += sizeof(inotify_event) + event->len;
      overflowed = overflowed || (event->mask & IN_Q_OVERFLOW) != 0;
      const std::string* path = lookup(watched_, event->wd);
      if (path != nullptr && (event->mask & IN_ISDIR) != 0) changed.insert(*path);
    }
  }
  if (overflowed) return scan("/", true);
  for (const auto& path : changed) {
    if (live_.contains(path)) scan(path, false);
  }
}

void Tree::scan(const std::string& path, bool deep) {
  const std::string prefix = below(path);
  ByName<std::vector<unsigned long>> children;
  for (size_t i = 0; i < folders_.size(); ++i) {
    const std::string folder = folders_[i] + path;
    // The watch comes first, so that no child can slip in between it and the listing.
    const int watch = inotify_add_watch(fd(), folder.c_str(), IN_CREATE | IN_DELETE | IN_MOVE | IN_ONLYDIR);
    if (watch >= 0) watched_[watch] = path;
    if (watch < 0 && errno != ENOENT) inotifyComplete_ = false;
    for (const auto& entry : listDirectory(folder)) {
      if (!entry.isDirectory) continue;
      std::vector<unsigned long>& inodes = children.try_emplace(prefix + entry.name, folders_.size()).first->second;
      inodes[i] = entry.inode;
    }
  }

  std::vector<std::string> gone;
  for (auto at = live_.upper_bound(prefix); at != live_.end() && at->first.starts_with(prefix); ++at) {
    if (at->first.find('/', prefix.size()) != std::string::npos) continue;
    const auto* inodes = lookup(children, at->first);
    if (inodes == nullptr || wasRecreated(at->second.inodes, *inodes)) gone.push_back(at->first);
  }
  for (const auto& child : gone) remove(child);

  for (const auto& [child, inodes] : children) {
    Cgroup* known = lookup(live_, child);
    bool fresh = known == nullptr;
    if (fresh) add(child, inodes);
    for (size_t i = 0; known != nullptr && i < inodes.size(); ++i) {  // v1 makes it one hierarchy at a time.
      if (known->inodes[i] != 0 || inodes[i] == 0) continue;
      known->inodes[i] = inodes[i];
      if (!known->nested()) known->reader.open();
      fresh = true;
    }
    if (fresh || deep) scan(child, true);
  }
}

void Tree::add(const std::string& path, std::vector<unsigned long> inodes) {
  Cgroup cgroup{.path = path, .identity = identify(path), .inodes = std::move(inodes), .reader = {mounts_, path}};
  if (!cgroup.nested()) cgroup.reader.open();
  live_.emplace(path, std::move(cgroup));
}

void Tree::remove(const std::string& path) {
  const std::string prefix = below(path);
  const auto depart = [&](auto at) {
    Cgroup& cgroup = departed_.emplace_back(std::move(at->second));
    cgroup.reader = {mounts_, cgroup.path};  // Open files would pin the dead cgroup in the kernel.
    cgroup.departed = now();
    return live_.erase(at);
  };
  depart(live_.find(path));
  for (auto at = live_.upper_bound(prefix); at != live_.end() && at->first.starts_with(prefix);) at = depart(at);
  // The kernel doesn't drop a removed cgroup's watch by itself.
  std::erase_if(watched_, [&](const auto& watch) {
    const bool dead = watch.second == path || watch.second.starts_with(prefix);
    if (dead) inotify_rm_watch(fd(), watch.first);
    return dead;
  });
  while (departed_.size() > kMaxDeparted) departed_.pop_front();
}

void Tree::sample(Moment moment) {
  if (!inotifyComplete_ || moment.steady - lastDeepScan_.steady > kDeepScanEvery) {
    scan("/", true);
    lastDeepScan_ = moment;
  }
  bool wantsNames = false;
  for (auto& [path, cgroup] : live_) {
    if (cgroup.nested()) continue;
    const size_t samples = cgroup.trace.lastMinute().size();
    const bool isNew = !cgroup.trace.begun();
    if (isNew || (samples > 0 && samples < kSamplesWhileNew)) {
      cgroup.reader.open();
      cgroup.enforced = cgroup.reader.enforced();
      wantsNames = wantsNames || lacksName(cgroup);
    }
    cgroup.trace.add(cgroup.reader.sample(), moment);
    if (isNew) cgroup.trace.beginStalls(cgroup.reader.stalls(cgroup.enforced.cpuLimit.has_value(), true), moment);
  }
  if (wantsNames) findNames();
  while (!departed_.empty() && departed_.front().reported &&
         moment.wall - *departed_.front().departed > kKeepDeparted) {
    departed_.pop_front();
  }
}

void Tree::findNames() {
  podNames_.reload();
  const auto name = [&](Cgroup& cgroup) {
    if (!lacksName(cgroup)) return;
    if (Names found = podNames_.of(cgroup.identity); !found.pod.empty()) cgroup.names = std::move(found);
  };
  for (auto& entry : live_) name(entry.second);
  for (Cgroup& cgroup : departed_) name(cgroup);
}

Names Tree::namesOf(const Identity& identity) const { return podNames_.of(identity); }

const Cgroup* Tree::find(std::string_view path) const {
  if (const Cgroup* cgroup = lookup(live_, path)) return cgroup;
  const auto last = std::find_if(departed_.rbegin(), departed_.rend(), [&](const Cgroup& c) { return c.path == path; });
  return last == departed_.rend() ? nullptr : &*last;
}

const Cgroup& Tree::nearest(std::string path) const {
  while (path.starts_with('/') && find(path) == nullptr) path = parentOf(path);
  return *find(path.starts_with('/') ? path : "/");
}

}  // namespace allot::cgroup
