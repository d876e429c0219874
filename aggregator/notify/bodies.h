#pragma once

#include "aggregator/notify/event.h"
#include "aggregator/store/records/messages.h"

namespace allot::notify {

struct Alert {
  Event event;
  Time endsAt;
};
/// For Alertmanager's POST /api/v2/alerts.
std::string alertsBody(const Settings& settings, const std::vector<Alert>& alerts);
std::string webhookBody(const Settings& settings, Receiver::Format format, const history::Message& message);

/// `text` for a chat: it mentions nobody, and makes no link or markup.
std::string defused(std::string_view text);

}  // namespace allot::notify
