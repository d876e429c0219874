#include "agent/uplink/sender.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "shared/base/log.h"
#include "shared/base/wait.h"
#include "shared/json/value.h"

namespace allot::uplink {
namespace {

/// Short, so that a kill arrives soon after the aggregator is back.
constexpr Duration kMaxBackoff = 2s;
constexpr Duration kMaxSendDelay = 1min;
constexpr Duration kPostponedWarningInterval = 10min;

/// The reason with which http::Client fails after it has connected. The request may then have caused the failure, as
/// when a proxy hangs up on a large body.
constexpr std::string_view kConnectionLost = "connection-lost";

/// The aggregator's answer to a report that it has stored.
struct Receipt {
  Duration sendDelay{};
  std::optional<CapacityInstruction> extendedResources;
};

Receipt readReceipt(const json::Value& item) {
  const double seconds = item["sendDelaySeconds"].number().value_or(0);
  Receipt receipt{.sendDelay = fromSeconds(std::clamp(seconds, 0.0, inSeconds(kMaxSendDelay)))};
  if (const json::Value resources = item["extendedResources"])
    receipt.extendedResources = readCapacityInstruction(resources);
  return receipt;
}

}  // namespace

Sender::Sender(Spool& spool, Options options) : spool_(spool), options_(std::move(options)) {
  if (Endpoint(server(), options_.credentials).exposesToken())
    log::warning("{} is plain HTTP, so the token crosses the network unencrypted", server().url());
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Sender::run(const std::stop_token& stop) {
  std::optional<Endpoint> endpoint;
  Backoff backoff(kMaxBackoff);
  while (auto item = spool_.next(options_.number, stop)) {
    const Duration wait = item->measured ? std::min(*item->measured + sendDelay_ - now(), sendDelay_) : 0s;
    if (wait > 0s && spool_.waitForKill(options_.number, wait, stop)) continue;
    try {
      if (!endpoint) endpoint.emplace(server(), options_.credentials, stop);
      if (deliver(*endpoint, std::move(*item), stop)) {
        backoff.reset();
        continue;
      }
    } catch (const Error& error) {
      if (stop.stop_requested()) return;
      markDisconnected(error);
    }
    sleepFor(backoff.next(), stop);
  }
}

bool Sender::deliver(Endpoint& endpoint, Spool::Item item, const std::stop_token& stop) {
  http::Request request{.method = "POST",
                        .target = "/api/v1/reports",
                        .headers = {{"content-type", "application/json"}},
                        .body = std::move(item.body)};
  request.headers[std::string(kSentAtHeader)] = formatTime(now());
  http::Response response;
  try {
    response = endpoint.prepare(request).send(request);
  } catch (const Error& error) {
    if (error.cause().reason != kConnectionLost || stop.stop_requested()) throw;
    return handleFailure(item.name, Refusal::Temporary, error);
  }
  if (!response.ok()) return handleFailure(item.name, classifyRefusal(response), http::errorOf(response));

  // Only a receipt counts. Some other server's "200 OK" must not make us drop a report.
  json::Parser parser;
  std::vector<json::Value> receipts;
  try {
    receipts =
        within("not an aggregator's answer", [&] { return parser.parse(response.body)["items"].required().items(); });
  } catch (const Error& error) {
    return handleFailure(item.name, Refusal::Temporary, error);
  }
  spool_.acknowledge(options_.number, item.name);
  for (const json::Value& value : receipts) {
    const Receipt receipt = readReceipt(value);
    if (item.measured) sendDelay_ = receipt.sendDelay;
    if (receipt.extendedResources) options_.onInstruction(*receipt.extendedResources);
  }
  if (!connected_.exchange(true)) log::info("reporting to {}", server().url());
  lastLogged_.clear();
  return true;
}

bool Sender::handleFailure(const std::string& name, Refusal refusal, const Error& error) {
  switch (spool_.recordFailure(options_.number, name, refusal)) {
    case Spool::Outcome::Rejected:
      log::warning("setting {} aside, as {} refused it: {}", name, server().url(), error.what());
      return true;
    case Spool::Outcome::Postponed:
      if (now() >= nextPostponedWarning_) {
        nextPostponedWarning_ = now() + kPostponedWarningInterval;
        log::warning("keeping {} for later, as {} takes other reports but not this one: {}", name, server().url(),
                     error.what());
      }
      return false;
    case Spool::Outcome::Kept:
      markDisconnected(error);
      return false;
  }
  return false;
}

void Sender::markDisconnected(const Error& error) {
  connected_ = false;
  if (std::exchange(lastLogged_, error.what()) != error.what()) {
    log::warning("keeping reports for {}: {}", server().url(), error.what());
  }
}

}  // namespace allot::uplink
