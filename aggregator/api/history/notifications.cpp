#include "aggregator/api/history/routes.h"
#include "aggregator/api/service.h"
#include "aggregator/notify/bodies.h"
#include "aggregator/notify/post.h"

namespace allot::api {
namespace {

/// It passes the outbox by, so that the caller learns at once what each receiver says.
http::Response sendSample(const Call& call) {
  const notify::Settings& settings = call.service.notify;
  if (settings.receivers.empty())
    fail(Fault::Conflict, "the aggregator has no receiver: start it with --alertmanager or --notify-url");
  const notify::Event event = notify::sampleEvent(settings, now());
  const history::Message message{.id = event.id, .events = {notify::encodeEvent(event)}};
  std::vector<std::pair<std::string, notify::Posted>> results;
  for (const notify::Receiver& receiver : settings.receivers) {
    const bool takesAlerts = receiver.format == notify::Receiver::Format::Alertmanager;
    std::string body = takesAlerts ? notify::alertsBody(settings, {{event, event.time + 5min}})
                                   : notify::webhookBody(settings, receiver.format, message);
    results.emplace_back(receiver.name, notify::post(settings, receiver, std::move(body)));
  }
  const auto items = [&](json::Writer& out) {
    for (const auto& result : results) {
      out.object([&] {
        out.field("receiver", result.first);
        out.fieldOrNull("failure", result.second.failure);
      });
    }
  };
  return call.answer(items, {});
}

}  // namespace

Routes notificationRoutes() {
  const Right createNotifications{"create", rights::kAllotGroup, "notifications"};
  return {
      {"POST", "/api/v1/notifications/test", handledBy(sendSample), {Audience::Administrators, {createNotifications}}}};
}

}  // namespace allot::api
