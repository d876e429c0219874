#include "aggregator/notify/sender.h"

#include "aggregator/notify/bodies.h"
#include "aggregator/notify/post.h"
#include "shared/base/log.h"

namespace allot::notify {
namespace {

constexpr Duration kLookEvery = 200ms;
constexpr int64_t kAlertsAtOnce = 200;
constexpr Duration kRefreshAlertsEvery = 1min, kAlertLasts = 4min, kKillAlertLasts = 15min;

std::string identityOfAlert(const history::Episode& it) {
  return fmt::format("{} {} {} {}", keyOf(it.finding.type, it.finding.subject), nameOf(it.finding.severity),
                     it.workload, it.finding.subject.node);
}

}  // namespace

void Sender::deliver(std::string body, const std::stop_token& stop) {
  const Posted posted = post(settings_, receiver_, std::move(body), stop);
  notBefore_ = now() + posted.retryAfter;
  if (posted.isRefused) log::warning("{} refuses a message, which is dropped: {}", receiver_.name, posted.failure);
  if (!posted.failure.empty() && !posted.isRefused) fail(Fault::Unreachable, "{}", posted.failure);
}

void Sender::sendFindings(Time time, const std::stop_token& stop) {
  if (!findings_.firstChecked()) return;
  const bool refreshes = std::chrono::abs(time - refreshed_) >= kRefreshAlertsEvery;
  std::set<std::string> open;
  const auto isToSend = [&](const history::Episode& it) {
    return !it.accepted && (!firing_.contains(*open.insert(identityOfAlert(it)).first) || refreshes);
  };
  const std::vector<history::Episode> episodes = findings_.open(isToSend);
  std::vector<Alert> alerts;
  alerts.reserve(episodes.size());
  for (const history::Episode& episode : episodes) alerts.push_back({eventOf(settings_, episode), time + kAlertLasts});
  for (const auto& [identity, event] : firing_) {
    if (!open.contains(identity)) alerts.push_back({event, time});
  }
  for (auto first = alerts.begin(); first != alerts.end();) {
    const auto end = std::ranges::next(first, kAlertsAtOnce, alerts.end());
    deliver(alertsBody(settings_, {std::exchange(first, end), end}), stop);
  }
  for (size_t i = 0; i < episodes.size(); ++i) firing_[identityOfAlert(episodes[i])] = std::move(alerts[i].event);
  std::erase_if(firing_, [&](const auto& entry) { return !open.contains(entry.first); });
  if (refreshes) refreshed_ = time;
}

Duration Sender::send(Time time, const std::stop_token& stop) {
  if (now() < notBefore_ && notBefore_ < now() + 10min) return kLookEvery;
  const bool takesAlerts = receiver_.format == Receiver::Format::Alertmanager;
  std::vector<history::Message> messages;
  db_.read([&](history::Database& db) {
    messages = history::dueMessages(db, receiver_.name, time, takesAlerts ? kAlertsAtOnce : 1);
  });
  if (!messages.empty()) {
    std::vector<Alert> kills;
    kills.reserve(messages.size());
    for (const history::Message& message : messages)
      kills.push_back({decodeEvent(message.events.front()), time + kKillAlertLasts});
    deliver(takesAlerts ? alertsBody(settings_, kills) : webhookBody(settings_, receiver_.format, messages.front()),
            stop);
    db_.transact(
        [&] { std::ranges::for_each(messages, [&](const history::Message& it) { history::markSent(db_, it); }); });
  }
  if (takesAlerts) sendFindings(time, stop);
  return messages.empty() ? kLookEvery : 0s;
}

}  // namespace allot::notify
