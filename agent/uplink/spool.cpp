#include "agent/uplink/spool.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "shared/base/compress.h"
#include "shared/base/error.h"
#include "shared/base/file.h"
#include "shared/base/log.h"
#include "shared/json/writer.h"

namespace allot::uplink {
namespace {

constexpr size_t kMaxRejected = 20;
/// After so many ambiguous refusals, with other reports accepted between them, the report itself is to blame.
constexpr int kMaxOwnRefusals = 3;
constexpr Duration kFirstPostponement = 500ms;
constexpr int kMaxDoublings = 7;  // That makes about a minute.

Duration postponementAfter(int failures) { return kFirstPostponement * (1 << std::min(failures - 1, kMaxDoublings)); }

bool isKill(const std::string& name) { return name.starts_with('k'); }

/// The spool's limit counts whole disk blocks.
Bytes onDisk(size_t size) { return Bytes(static_cast<int64_t>((size / 4096 + 1) * 4096)); }

}  // namespace

Spool::Spool(std::string folder, Bytes maxSize, size_t servers)
    : folder_(std::move(folder) + "/"), maxSize_(maxSize), servers_(servers) {
  makeDirectory(folder_ + "rejected");
  for (const auto& file : listDirectory(folder_)) {
    const std::string path = folder_ + file.name;
    if (file.name.ends_with(".tmp")) std::remove(path.c_str());
    std::error_code unreadable;
    const auto size = std::filesystem::file_size(path, unreadable);
    if (unreadable || !file.name.ends_with(".zst")) continue;
    entries_[file.name].size = onDisk(size);
    totals_.size += onDisk(size);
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
  while (!entries_.empty() && totals_.size + entry.size > maxSize_) {
    const auto oldestMeasurement = entries_.lower_bound("m");
    if (totals_.dropped++ == 0)
      log::warning("the spool has reached {}: dropping the oldest reports", display(maxSize_));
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
  if (!hasKills) {
    newest_ = name;
    newestTime_ = report.time;
  }
  changed_.notify_all();
}

Spool::Priority Spool::priorityOf(const Entry& entry, size_t server) const {
  const Delivery* delivery = lookup(entry.deliveries, server);
  if (delivery == nullptr) return Priority::Ready;
  if (delivery->done) return Priority::Done;
  if (delivery->ownFailures > 0) return delivery->retryAt <= Clock::now() ? Priority::Postponed : Priority::NotDue;
  return delivery->acceptedAtLastFailure < servers_[server].accepted ? Priority::Ready : Priority::JustFailed;
}

std::pair<Spool::Entries::iterator, Spool::Priority> Spool::choose(size_t server) {
  auto best = entries_.end();
  Priority bestPriority = Priority::Done;
  for (auto entry = entries_.begin(); entry != entries_.end() && bestPriority != Priority::Ready; ++entry) {
    const Priority priority = priorityOf(entry->second, server);
    if (priority < bestPriority) {
      best = entry;
      bestPriority = priority;
    }
  }
  // After a failure, the newest measurement goes even before kills, or a long row of failing kills would hold it up.
  const bool killGoesFirst = bestPriority == Priority::Ready && isKill(best->first) && !servers_[server].failing;
  const auto newest = entries_.find(newest_);
  if (!killGoesFirst && newest != entries_.end() && priorityOf(newest->second, server) == Priority::Ready) {
    return {newest, Priority::Ready};
  }
  return {best, bestPriority};
}

std::optional<Spool::Item> Spool::next(size_t server, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto hasWork = [&] { return choose(server).second < Priority::NotDue; };
  while (!stop.stop_requested()) {
    const auto [entry, priority] = choose(server);
    if (priority == Priority::Done) {
      changed_.wait(lock, stop, hasWork);
      continue;
    }
    if (priority == Priority::NotDue) {
      changed_.wait_for(lock, stop, kFirstPostponement, hasWork);
      continue;
    }
    try {
      const std::string& unwritten = entry->second.unwritten;
      Item item{.name = entry->first,
                .body = decompress(unwritten.empty() ? readFile(folder_ + entry->first) : unwritten)};
      if (item.name == newest_) item.measured = newestTime_;
      return item;
    } catch (const Error& error) {
      log::warning("setting {} aside: {}", entry->first, error.what());
      copyToRejected(entry->first);
      erase(entry);
    }
  }
  return std::nullopt;
}

bool Spool::waitForKill(size_t server, Duration timeout, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, stop, timeout, [&] {
    const auto [entry, priority] = choose(server);
    return priority < Priority::NotDue && isKill(entry->first);
  });
}

void Spool::acknowledge(size_t server, const std::string& name) {
  const std::lock_guard lock(mutex_);
  ++servers_[server].accepted;
  servers_[server].failing = false;
  if (const auto entry = entries_.find(name); entry != entries_.end()) finish(entry, server);
}

Spool::Outcome Spool::recordFailure(size_t server, const std::string& name, Refusal refusal) {
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) return Outcome::Kept;  // It was dropped for space while it was being sent.

  const bool failedBefore = entry->second.deliveries.contains(server);
  Delivery& delivery = entry->second.deliveries[server];
  const bool othersAccepted = failedBefore && delivery.acceptedAtLastFailure < servers_[server].accepted;
  delivery.acceptedAtLastFailure = servers_[server].accepted;
  if (othersAccepted) ++delivery.ownFailures;
  if (refusal != Refusal::Ambiguous) {
    delivery.ownRefusals = 0;
  } else if (othersAccepted) {
    ++delivery.ownRefusals;
  }

  if (refusal == Refusal::Permanent || delivery.ownRefusals >= kMaxOwnRefusals) {
    copyToRejected(name);
    finish(entry, server);
    return Outcome::Rejected;
  }
  if (delivery.ownFailures == 0) {
    servers_[server].failing = true;
    return Outcome::Kept;
  }
  delivery.retryAt = Clock::now() + postponementAfter(delivery.ownFailures);
  return Outcome::Postponed;
}

void Spool::finish(Entries::iterator entry, size_t server) {
  auto& deliveries = entry->second.deliveries;
  deliveries[server].done = true;
  const auto done = std::ranges::count_if(deliveries, [](const auto& each) { return each.second.done; });
  if (done == std::ssize(servers_)) erase(entry);
}

void Spool::copyToRejected(const std::string& name) {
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

void Spool::waitUntilUrgentSent(Duration timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [&] {
    const bool hasKills = !entries_.empty() && isKill(entries_.begin()->first);
    return !hasKills && !entries_.contains(newest_);
  });
}

Spool::Totals Spool::totals() {
  const std::lock_guard lock(mutex_);
  totals_.reports = entries_.size();
  return totals_;
}

}  // namespace allot::uplink
