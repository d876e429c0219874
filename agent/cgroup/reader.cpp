#include "agent/cgroup/reader.h"

#include <sys/stat.h>

#include <algorithm>

namespace allot::cgroup {
namespace {

/// v1 writes "no limit" as the largest multiple of the page size.
constexpr int64_t kNoMemoryLimit = int64_t{1} << 62;
/// memory.stat is by far the most expensive file to read. An idle cgroup reuses its last reading this many times.
constexpr int kStatReuses = 9;

std::optional<Millicores> limitOf(std::optional<int64_t> quota, std::optional<int64_t> period) {
  if (!quota || !period || *quota <= 0 || *period <= 0) return std::nullopt;
  const __int128 limit = (static_cast<__int128>(*quota) * 1000 + *period / 2) / *period;
  if (limit > std::numeric_limits<int64_t>::max()) return std::nullopt;
  return Millicores(static_cast<int64_t>(limit));
}

/// v1's lists of processes leave out those of other PID namespaces, such as all but its own for an agent in a pod.
bool seesAllProcesses() {
  constexpr ino_t kHostPidNamespace = 0xEFFFFFFC;  // PROC_PID_INIT_INO
  struct stat status {};
  return stat("/proc/self/ns/pid", &status) == 0 && status.st_ino == kHostPidNamespace;
}

}  // namespace

std::string_view Reader::read(const Mount& mount, std::string_view name) const {
  return readKernelFile(mount.file(path_, name));
}

void Reader::open() {
  const auto ensure = [&](KernelFile& file, const Mount& mount, std::string_view v1, std::string_view v2) {
    if (file.missing()) file = KernelFile(mount.file(path_, mount.v2 ? v2 : v1), mounts_->kernel);
  };
  ensure(cpuTime_, mounts_->cpuacct, "cpuacct.usage", "cpu.stat");
  ensure(memoryUsage_, mounts_->memory, "memory.usage_in_bytes", "memory.current");
  ensure(memoryStat_, mounts_->memory, "memory.stat", "memory.stat");
}

Sample Reader::sample() {
  Sample sample;
  if (!mounts_->cpuacct.v2) {
    if (const auto time = leadingNumber(cpuTime_.read())) sample.cpuTime = std::chrono::nanoseconds(*time);
  } else if (const auto time = scaled(keyedNumber(cpuTime_.read(), "usage_usec"), 1000)) {
    sample.cpuTime = std::chrono::nanoseconds(*time);
  }
  const bool ran = !sample.cpuTime || std::exchange(lastCpuTime_, sample.cpuTime) != sample.cpuTime;
  sample.workingSet = workingSet(ran || !mounts_->kernel);
  return sample;
}

std::optional<Bytes> Reader::workingSet(bool ran) {
  const bool v2 = mounts_->memory.v2;
  std::optional<int64_t> usage = leadingNumber(memoryUsage_.read());
  const bool isV2Root = !usage && v2 && path_ == "/";
  if (!usage && !isV2Root) return std::nullopt;

  const bool changed = std::exchange(lastUsage_, usage) != usage;
  const bool mayReuseStat = !ran && !changed && !isV2Root && reusesLeft_ > 0;
  if (mayReuseStat) {
    --reusesLeft_;
  } else {
    const std::string_view stat = memoryStat_.read();
    inactiveFile_ = keyedNumber(stat, v2 ? "inactive_file" : "total_inactive_file").value_or(0);
    reusesLeft_ = kStatReuses;
    readCounters(stat);
    if (isV2Root) {
      const auto anon = keyedNumber(stat, "anon");
      if (!anon) return std::nullopt;
      usage = (Bytes(*anon) + Bytes(keyedNumber(stat, "file").value_or(0))).value;
    }
  }
  return Bytes(std::max<int64_t>(*usage - inactiveFile_, 0));
}

void Reader::readCounters(std::string_view stat) {
  const bool v2 = mounts_->memory.v2;
  const std::string prefix = v2 ? "" : "total_";
  refaults_ = keyedNumber(stat, prefix + "workingset_refault_file");
  if (refaults_)
    refaults_ = (Amount(*refaults_) + Amount(keyedNumber(stat, prefix + "workingset_refault_anon").value_or(0))).value;
  if (!refaults_) refaults_ = keyedNumber(stat, v2 ? "workingset_refault" : "total_pgmajfault");
  if (!v2) swapOfV1_ = keyedNumber(stat, "total_swap");
}

Enforced Reader::enforced() const {
  Enforced enforced;
  const Mount& cpu = mounts_->cpu;
  const Mount& memory = mounts_->memory;
  if (cpu.v2) {
    enforced.cpuWeight = leadingNumber(read(cpu, "cpu.weight"));
    const std::string_view max = read(cpu, "cpu.max");
    enforced.cpuLimit = limitOf(leadingNumber(max), leadingNumber(max.substr(max.find(' ') + 1)));
  } else {
    enforced.cpuShares = leadingNumber(read(cpu, "cpu.shares"));
    if (const auto quota = leadingNumber(read(cpu, "cpu.cfs_quota_us")); quota > 0) {
      enforced.cpuLimit = limitOf(quota, leadingNumber(read(cpu, "cpu.cfs_period_us")));
    }
  }
  const auto limit = leadingNumber(read(memory, memory.v2 ? "memory.max" : "memory.limit_in_bytes"));
  if (limit && *limit < kNoMemoryLimit) enforced.memoryLimit = Bytes(*limit);
  return enforced;
}

Stalls Reader::stalls(bool hasQuota, bool isNodeContended) {
  Stalls stalls = readStalls(*mounts_, path_, hasQuota);
  stalls.refaults = refaults_;
  if (!stalls.swap) stalls.swap = swapOfV1_;
  if (!stalls.cpu.some && mounts_->kernel && path_ != "/") {
    const std::string tasks = mounts_->cpu.file(path_, mounts_->cpu.v2 ? "cgroup.threads" : "tasks");
    stalls.threadsWaited = isNodeContended ? threads_.read(tasks) : threads_.skip();
  }
  return stalls;
}

CoreSet Reader::cores() const {
  return parseCores(read(mounts_->cpuset, mounts_->cpuset.v2 ? "cpuset.cpus.effective" : "cpuset.cpus"));
}

bool Reader::hasProcesses() const {
  if (mounts_->cpu.v2) {
    if (const auto populated = keyedNumber(read(mounts_->cpu, "cgroup.events"), "populated")) return *populated != 0;
  }
  const Mount& listing = exists(mounts_->cpu.file(path_, "cgroup.procs")) ? mounts_->cpu : mounts_->memory;
  if (leadingNumber(read(listing, "cgroup.procs"))) return true;
  static const bool kSeesAll = seesAllProcesses();
  if ((kSeesAll || !mounts_->kernel) && exists(listing.file(path_, "cgroup.procs"))) return false;
  if (const auto tasks = leadingNumber(read(mounts_->pids, "pids.current"))) return *tasks > 0;
  return keyedNumber(read(mounts_->memory, "memory.stat"), "total_rss") != 0;
}

std::optional<OomCounters> Reader::oomCounters() const {
  const std::string_view text = read(mounts_->memory, mounts_->memory.v2 ? "memory.events" : "memory.oom_control");
  const auto kills = keyedNumber(text, "oom_kill");
  if (!kills) return std::nullopt;
  return OomCounters{*kills, keyedNumber(text, "oom_group_kill").value_or(0), keyedNumber(text, "oom").value_or(0)};
}

bool Reader::killsAsGroup() const { return leadingNumber(read(mounts_->memory, "memory.oom.group")) == 1; }

std::optional<Bytes> Reader::peakMemory() const {
  return unitOf<Bytes>(leadingNumber(read(mounts_->memory, "memory.max_usage_in_bytes")));
}

}  // namespace allot::cgroup
