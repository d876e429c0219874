#include "aggregator/notify/notifier.h"

#include "aggregator/notify/sender.h"
#include "aggregator/runtime/loop/loop.h"
#include "aggregator/store/records/messages.h"
#include "shared/base/log.h"

namespace allot::notify {
namespace {

constexpr Duration kCollectEvery = 250ms, kKeepMessagesFor = 24h;
constexpr int64_t kMaxWaitingMessages = 10'000;
/// The same kill or finding may reach the leader this much later than the other replica.
constexpr Duration kReplicasDifferBy = 30s;

}  // namespace

Notifier::Notifier(const Settings& settings, Caches& caches, history::Database& db, FindingTracker& findings,
                   Leadership leadership, std::atomic<Time>& sentUntil)
    : db_(db), leadership_(std::move(leadership)), sentUntil_(sentUntil), collector_(settings, caches, db, findings) {
  if (settings.receivers.empty()) return;
  threads_.push_back(runtime::startLoop({.activity = "queueing notifications", .restFactor = 4},
                                        [this](const std::stop_token& /*stop*/) {
                                          const Time time = now();
                                          collector_.collect(time);
                                          collectedUntil_ = time + 1ms;
                                          keepOutbox(time);
                                          return kCollectEvery;
                                        }));
  for (const Receiver& receiver : settings.receivers) {
    const auto sender = std::make_shared<Sender>(settings, receiver, db, findings);
    threads_.push_back(
        runtime::startLoop({.activity = "notifying " + receiver.name}, [this, sender](const std::stop_token& stop) {
          const Time time = collectedUntil_;
          return leadership_.leads() && time > Time() ? sender->send(time, stop) : kCollectEvery;
        }));
  }
}

Notifier::~Notifier() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

void Notifier::keepOutbox(Time time) {
  std::optional<Time> first;
  db_.read([&](history::Database& db) { first = history::firstDue(db); });
  if (leadership_.leads()) {
    sentUntil_ = std::min(first.value_or(time), time);
  } else if (const std::optional<Time> theirs = leadership_.leaderHasSentUntil();
             theirs && first && *first < *theirs - kReplicasDifferBy) {
    db_.transact([&] { history::markSentBefore(db_, *theirs - kReplicasDifferBy); });
  }
  if (std::chrono::abs(time - tidied_) < 1min) return;
  tidied_ = time;
  db_.transact([&] {
    const int64_t dropped = history::deleteOldMessages(db_, time - kKeepMessagesFor, kMaxWaitingMessages);
    if (dropped > 0) log::warning("giving up {} that no receiver has taken", counted(dropped, "message"));
  });
}

}  // namespace allot::notify
