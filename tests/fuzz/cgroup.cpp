// The input is a cgroup's path and then the text of each of its files, with a '|' between them.
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "agent/cgroup/identity.h"
#include "agent/cgroup/reader.h"
#include "tests/fuzz/target.h"

namespace allot::fuzz {
namespace {

/// The names that each text goes by on v1 and v2.
constexpr std::array kFiles{"cpu.stat",
                            "cpuacct.usage memory.oom.group",
                            "memory.usage_in_bytes memory.current memory.max_usage_in_bytes",
                            "memory.stat",
                            "cpu.shares cpu.weight cpu.cfs_period_us",
                            "cpu.cfs_quota_us cpu.max",
                            "memory.limit_in_bytes memory.max",
                            "cpu.pressure memory.pressure io.pressure",
                            "cpuset.cpus cpuset.cpus.effective",
                            "memory.oom_control memory.events",
                            "io.stat blkio.throttle.io_service_bytes_recursive memory.swap.current memory.failcnt"};

/// A cgroup's folder, whose files are links to memory: a disk would set the pace.
class Folder {
 public:
  Folder() : path_(std::filesystem::temp_directory_path() / ("allot-fuzz-" + randomId())) {
    makeDirectory(path_);
    for (const char* names : kFiles) {
      const int fd = files_.emplace_back(memfd_create("text", 0)).get();
      for (const auto name : split(names, ' '))
        std::filesystem::create_symlink(fmt::format("/proc/self/fd/{}", fd), path_ / name);
    }
  }
  ~Folder() { std::filesystem::remove_all(path_); }

  std::string path() const { return path_; }
  void fill(const std::vector<std::string_view>& parts) const {
    for (size_t i = 0; i < files_.size(); ++i) {
      const std::string_view text = i + 1 < parts.size() ? parts[i + 1] : "";
      const int fd = files_[i].get();
      require(pwrite(fd, text.data(), text.size(), 0) == std::ssize(text) && ftruncate(fd, std::ssize(text)) == 0,
              "the file can be written");
    }
  }

 private:
  std::filesystem::path path_;
  std::vector<Descriptor> files_;
};

void readEverything(const cgroup::Mount& mount) {
  const cgroup::Mounts mounts{mount, mount, mount, mount, mount};
  cgroup::Reader reader(mounts, "/");
  reader.open();
  const auto sample = reader.sample();
  require(sample.workingSet.value_or(Bytes()) >= Bytes(), "memory in use is never negative");
  require(sample.cpuTime.value_or(0ns) >= 0ns, "CPU time is never negative");
  const Enforced enforced = reader.enforced();
  require(enforced.cpuLimit.value_or(Millicores()) >= Millicores(), "a CPU limit is never negative");
  require(enforced.memoryLimit.value_or(Bytes()) >= Bytes(), "a memory limit is never negative");
  require(reader.stalls(true, true).cpu.some.value_or(0) >= 0, "a stall is never negative");
  require(reader.oomCounters().value_or(cgroup::OomCounters()).kills >= 0, "kills are never negative");
  reader.cores();
  reader.killsAsGroup();
  reader.peakMemory();
}

}  // namespace

void run(std::string_view input) {
  const auto parts = split(input, '|');
  if (parts.empty()) return;
  const cgroup::Identity identity = cgroup::identify(parts[0]);
  require(parts[0].starts_with(identity.owner), "an owner is an ancestor");
  require(contains(parts[0], identity.containerId), "a container's id comes from its path");

  static const Folder kFolder;
  kFolder.fill(parts);
  readEverything({kFolder.path(), input.size() % 2 == 0});
}

}  // namespace allot::fuzz
