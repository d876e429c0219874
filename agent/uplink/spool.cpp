#include "agent/uplink/spool.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "shared/base/compress.h"
#include "shared/base/error.h"
#include "shared/base/file.h"
#include "shared/base/log.h"
#include "shared/json/writer.h"

namespace allot::uplink {
namespace {

constexpr size_t kMaxRejected = 20;

/// The bound is on the disk's blocks, not on the bytes in them.
Bytes onDisk(size_t size) { return Bytes(static_cast<int64_t>((size / 4096 + 1) * 4096)); }

}  // namespace

Spool::Spool(std::string folder, Bytes bound, size_t servers)
    : folder_(std::move(folder) + "/"), bound_(bound), servers_(servers) {
  makeDirectory(folder_ + "rejected");
  for (const auto& file : listDirectory(folder_)) {
    const std::string path = folder_ + file.name;
    if (file.name.ends_with(".tmp")) std::remove(path.c_str());
    std::error_code unreadable;
    const auto size = std::filesystem::file_size(path, unreadable);
    if (!unreadable && file.name.ends_with(".zst")) totals_.size += entries_[file.name].size = onDisk(size);
  }
}

void Spool::add(Report report) {
  const bool hasKills = !report.kills.empty();
  const std::lock_guard lock(mutex_);
  report.spool = id_;
  report.sequence = ++sequence_;
  const std::string name = fmt::format("{}-{:013}-{}-{:09}.zst", hasKills ? 'k' : 'm',
                                       report.time.time_since_epoch().count(), id_, sequence_);
  std::string frame = compress(json::toText(report));
  Entry entry{onDisk(frame.size())};
  while (!entries_.empty() && totals_.size + entry.size > bound_) {
    const auto oldestMeasurement = entries_.lower_bound("m");
    if (totals_.dropped++ == 0) log::warning("the spool has reached {}: dropping the oldest reports", display(bound_));
    if (oldestMeasurement == entries_.end() && !hasKills) return;
    erase(oldestMeasurement == entries_.end() ? entries_.begin() : oldestMeasurement);
  }
  try {
    replaceFile(folder_ + name, frame, hasKills ? Durability::Synced : Durability::Cached);
    diskFailing_ = false;
  } catch (const Error& error) {
    if (!std::exchange(diskFailing_, true)) log::warning("{}; keeping reports in memory", error.what());
    entry.unwritten = std::move(frame);
  }
  totals_.size += entry.size;
  entries_[name] = std::move(entry);
  if (!hasKills) newest_ = name;
  if (!hasKills) newestTime_ = report.time;
  changed_.notify_all();
}

Spool::Entries::iterator Spool::firstFor(size_t server) {
  const auto lacks = [&](const auto& entry) { return !entry.second.acknowledged.contains(server); };
  const auto oldest = std::ranges::find_if(entries_, lacks), newest = entries_.find(newest_);
  const bool isKill = oldest != entries_.end() && oldest->first.starts_with('k');
  return !isKill && newest != entries_.end() && lacks(*newest) ? newest : oldest;
}

std::optional<Spool::Item> Spool::next(size_t server, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return firstFor(server) != entries_.end(); }) && !stop.stop_requested()) {
    const auto entry = firstFor(server);
    try {
      const std::string& unwritten = entry->second.unwritten;
      return Item{entry->first, decompress(unwritten.empty() ? readFile(folder_ + entry->first) : unwritten),
                  entry->first == newest_ ? std::optional(newestTime_) : std::nullopt};
    } catch (const Error& error) {
      log::warning("setting {} aside: {}", entry->first, error.what());
      copyAside(entry->first);
      erase(entry);
    }
  }
  return std::nullopt;
}

bool Spool::awaitKill(size_t server, Duration patience, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, stop, patience, [&] {
    const auto first = firstFor(server);
    return first != entries_.end() && first->first.starts_with('k');
  });
}

void Spool::acknowledge(size_t server, const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) return;
  entry->second.acknowledged.insert(server);
  if (entry->second.acknowledged.size() == servers_) erase(entry);
}

void Spool::reject(size_t server, const std::string& name) {
  {
    const std::lock_guard lock(mutex_);
    if (entries_.contains(name)) copyAside(name);
  }
  acknowledge(server, name);
}

void Spool::copyAside(const std::string& name) {
  const std::string rejected = folder_ + "rejected/";
  if (exists(rejected + name)) return;
  const auto earlier = listDirectory(rejected);
  if (earlier.size() >= kMaxRejected) std::remove((rejected + earlier.front().name).c_str());
  std::error_code ignored;
  std::filesystem::copy_file(folder_ + name, rejected + name, ignored);
  ++totals_.rejected;
}

void Spool::erase(Entries::iterator entry) {
  std::remove((folder_ + entry->first).c_str());
  totals_.size = totals_.size - entry->second.size;
  entries_.erase(entry);
  changed_.notify_all();
}

void Spool::awaitUrgent(Duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience,
                    [&] { return entries_.lower_bound("m") == entries_.begin() && !entries_.contains(newest_); });
}

Spool::Totals Spool::totals() {
  const std::lock_guard lock(mutex_);
  totals_.reports = entries_.size();
  return totals_;
}

}  // namespace allot::uplink
