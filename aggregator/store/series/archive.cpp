#include "aggregator/store/series/archive.h"

#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/outbox.h"

namespace allot::history {
namespace {

constexpr Duration kRemember = 10min;

/// The path implies the UID and the container's id.
size_t hashOf(const Names& names) {
  size_t hash = static_cast<size_t>(names.level) * 2 + (names.outside ? 1 : 0);
  for (const std::string_view text :
       {names.cgroup, names.ns, names.pod, names.container, names.ownerKind, names.ownerName})
    hash = hash * 0x9E3779B97F4A7C15 + std::hash<std::string_view>()(text);
  return hash;
}

}  // namespace

struct Archive::Ticket {
  const Delivery* delivery;
  bool done = false, fresh = false;
  std::exception_ptr failure;
};

bool Archive::store(const Delivery& delivery) {
  Ticket ticket{&delivery};
  std::unique_lock lock(mutex_);
  waiting_.push_back(&ticket);
  written_.wait(lock, [&] { return ticket.done || !writing_; });
  if (!ticket.done) {
    writing_ = true;
    const std::vector<Ticket*> batch = std::exchange(waiting_, {});
    lock.unlock();
    writeAll(batch);
    lock.lock();
    writing_ = false;
    for (Ticket* each : batch) each->done = true;
    written_.notify_all();
  }
  if (ticket.failure) std::rethrow_exception(ticket.failure);
  return ticket.fresh;
}

void Archive::writeAll(const std::vector<Ticket*>& batch) {
  const Time present = now();
  if (std::chrono::abs(present - swept_) > kRemember) {
    std::erase_if(known_, [&](const auto& entry) { return std::chrono::abs(present - entry.second.used) > kRemember; });
    swept_ = present;
  }
  try {
    db_.transact([&] {
      for (Ticket* ticket : batch) ticket->fresh = write(*ticket->delivery, present);
    });
    const auto fresh = std::ranges::count(batch, true, &Ticket::fresh);
    if (fresh > 0) db_.noteRoom();
    reports_ += fresh;
  } catch (...) {
    for (Ticket* ticket : batch) {
      known_.erase(std::string(ticket->delivery->node));  // It may name rows that were rolled back.
      ticket->failure = std::current_exception();
    }
  }
}

bool Archive::write(const Delivery& delivery, Time present) {
  Known& known = known_[std::string(delivery.node)];
  if (known.id == 0) known.id = nodeId(db_, delivery.node);
  known.used = present;
  if (!delivery.spool.empty() && !noteReceipt(db_, known.id, delivery.spool, delivery.sequence, present)) return false;
  if (delivery.alongside) delivery.alongside();
  if (delivery.samples.empty()) return true;

  FrameWriter frame(delivery.skew);
  std::vector<std::pair<size_t, int64_t>> series;
  series.reserve(delivery.samples.size());
  bool changed = known.series.size() != delivery.samples.size();
  for (const auto& [names, sample] : delivery.samples) {
    const size_t hash = hashOf(names);
    const auto at = std::ranges::lower_bound(known.series, std::pair<size_t, int64_t>(hash, 0));
    const bool found = at != known.series.end() && at->first == hash;
    changed = changed || !found;
    frame.add(series.emplace_back(hash, found ? at->second : seriesId(db_, known.id, names, delivery.time)).second,
              sample);
  }
  if (changed) {
    std::ranges::sort(series);
    known.series = std::move(series);
  }
  if (appendFrame(db_, known.id, delivery.time, frame) && forwards_) queueFrame(db_, delivery.time, frame);
  return true;
}

}  // namespace allot::history
