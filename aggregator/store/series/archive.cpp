#include "aggregator/store/series/archive.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/outbox.h"
#include "aggregator/store/series/receipts.h"

namespace allot::history {
namespace {

constexpr Duration kCacheNodesFor = 10min;

/// The path implies the UID and the container's id.
size_t hashOf(const Names& names) {
  size_t hash = static_cast<size_t>(names.level) * 2 + (names.outside ? 1 : 0);
  for (const std::string_view text :
       {names.cgroup, names.ns, names.pod, names.container, names.ownerKind, names.ownerName})
    hash = hash * 0x9E3779B97F4A7C15 + std::hash<std::string_view>()(text);
  return hash;
}

Time newestFrame(Database& db, int64_t node) {
  const auto frames = extentOfFrames(db, node, Time(), kEndOfTime);
  return frames ? frames->last : Time();
}

}  // namespace

struct Archive::PendingWrite {
  const Delivery* delivery;
  bool done = false;
  bool isNew = false;
  std::exception_ptr failure;
};

bool Archive::store(const Delivery& delivery) {
  PendingWrite own{&delivery};
  std::unique_lock lock(mutex_);
  waiting_.push_back(&own);
  written_.wait(lock, [&] { return own.done || !writing_; });
  if (!own.done) {
    // This thread writes for all that are waiting.
    writing_ = true;
    const std::vector<PendingWrite*> batch = std::exchange(waiting_, {});
    lock.unlock();
    writeAll(batch);
    lock.lock();
    writing_ = false;
    for (PendingWrite* pending : batch) pending->done = true;
    written_.notify_all();
  }
  if (own.failure) std::rethrow_exception(own.failure);
  return own.isNew;
}

void Archive::writeAll(const std::vector<PendingWrite*>& batch) {
  const Time present = now();
  const auto longAgo = [&](Time time) { return std::chrono::abs(present - time) > kCacheNodesFor; };
  if (longAgo(swept_)) {
    std::erase_if(nodes_, [&](const auto& entry) { return longAgo(entry.second.used); });
    swept_ = present;
  }
  try {
    db_.transact([&] {
      db_.requireRoom();
      for (PendingWrite* pending : batch) pending->isNew = write(*pending->delivery, present);
    });
    const auto stored = std::ranges::count(batch, true, &PendingWrite::isNew);
    if (stored > 0) db_.noteRoom();
    reports_ += stored;
  } catch (...) {
    for (PendingWrite* pending : batch) {
      nodes_.erase(std::string(pending->delivery->node));  // It may name rows that were rolled back.
      pending->failure = std::current_exception();
    }
  }
}

bool Archive::write(const Delivery& delivery, Time present) {
  CachedNode& node = cachedNode(delivery.node);
  if (!delivery.spool.empty() && !noteReceipt(db_, node.id, delivery.spool, delivery.sequence, present)) return false;
  if (delivery.alongside) delivery.alongside();
  if (delivery.samples.empty()) return true;

  if (delivery.fromMetricsApi) {
    noteMetricsSample(db_, node.id, delivery.time, delivery.samples.front().second.covered());
  } else if (coveredByMetrics(db_, node.id, delivery.time + delivery.skew)) {
    return true;
  }
  node.used = present;
  const FrameWriter frame = frameOf(delivery, node);
  if (appendFrame(db_, node.id, delivery.time, frame) && forwards_) queueFrame(db_, delivery.time, frame);
  return true;
}

Archive::CachedNode& Archive::cachedNode(std::string_view name) {
  CachedNode& node = nodes_[std::string(name)];
  if (node.id == 0) {
    node.id = nodeId(db_, name);
    // It is not known which series the node's last delivery had. Those that go on are opened again.
    closeSeriesOfNode(db_, node.id, newestFrame(db_, node.id));
  }
  return node;
}

FrameWriter Archive::frameOf(const Delivery& delivery, CachedNode& node) {
  FrameWriter frame(delivery.skew);
  std::vector<OpenSeries> present;
  present.reserve(delivery.samples.size());
  bool changed = node.series.size() != delivery.samples.size();
  for (const auto& [names, sample] : delivery.samples) {
    const size_t hash = hashOf(names);
    const auto cached = std::ranges::lower_bound(node.series, hash, {}, &OpenSeries::namesHash);
    if (cached != node.series.end() && cached->namesHash == hash && cached->since <= delivery.time) {
      present.push_back(*cached);
    } else {
      present.push_back({hash, openSeries(db_, node.id, names, delivery.time), delivery.time});
      changed = true;
    }
    frame.add(present.back().id, sample);
  }
  if (changed) {
    closeMissingSeries(node, present);
    std::ranges::sort(present, {}, &OpenSeries::namesHash);
    node.series = std::move(present);
  }
  return frame;
}

void Archive::closeMissingSeries(const CachedNode& node, const std::vector<OpenSeries>& present) {
  // This goes by id, because a series that gains a name keeps its id but not its hash.
  std::vector<int64_t> ids(present.size());
  std::ranges::transform(present, ids.begin(), &OpenSeries::id);
  std::ranges::sort(ids);
  const Time newest = newestFrame(db_, node.id);
  for (const OpenSeries& series : node.series) {
    if (!std::ranges::binary_search(ids, series.id)) closeSeries(db_, series.id, newest);
  }
}

}  // namespace allot::history
