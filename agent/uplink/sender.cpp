#include "agent/uplink/sender.h"

#include <algorithm>

#include "shared/base/log.h"
#include "shared/base/wait.h"
#include "shared/json/value.h"

namespace allot::uplink {
namespace {

/// Short, so that a kill arrives soon after the aggregator is back.
constexpr Duration kLongestBackoff = 2s;
constexpr Duration kLongestDelay = 1min;

/// Whether an aggregator has read the report and will never take it. Any other 400, a proxy's or
/// one for plain HTTP on a TLS port, says nothing about the report.
bool isMalformed(const http::Response& response) {
  if (!response.body.starts_with("{\"error\":")) return false;
  return response.status == 413 ||
         (response.status == 400 && std::string_view(http::errorOf(response).what()).starts_with("report: "));
}

}  // namespace

Sender::Sender(Spool& spool, Options options) : spool_(spool), options_(std::move(options)) {
  if (Endpoint(server(), options_.credentials).exposesToken())
    log::warning("{} is plain HTTP, so the token crosses the network unencrypted", server().url());
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Sender::run(const std::stop_token& stop) {
  std::optional<Endpoint> link;
  Backoff backoff(kLongestBackoff);
  std::string lastFailure;
  while (auto item = spool_.next(options_.number, stop)) {
    const Duration wait = item->measured ? std::min(*item->measured + delay_ - now(), delay_) : 0s;
    if (wait > 0s && spool_.awaitKill(options_.number, wait, stop)) continue;
    try {
      if (!link) link.emplace(server(), options_.credentials, stop);
      send(*link, std::move(*item));
      if (!connected_.exchange(true)) log::info("reporting to {}", server().url());
      lastFailure.clear();
      backoff.reset();
    } catch (const Error& error) {
      if (stop.stop_requested()) return;
      connected_ = false;
      if (std::exchange(lastFailure, error.what()) != error.what()) {
        log::warning("keeping reports for {}: {}", server().url(), error.what());
      }
      sleepFor(backoff.next(), stop);
    }
  }
}

void Sender::send(Endpoint& link, Spool::Item item) {
  http::Request request{"POST", "/api/v1/reports", {{"content-type", "application/json"}}, std::move(item.body)};
  request.headers[std::string(kSentAtHeader)] = formatTime(now());
  const http::Response response = link.prepare(request).send(request);
  if (isMalformed(response)) {
    log::warning("setting {} aside, as {} refused it: {}", item.name, server().url(), http::errorOf(response).what());
    return spool_.reject(options_.number, item.name);
  }
  if (!response.ok()) throw http::errorOf(response);

  // Only a receipt counts: some other server's "200 OK" must not make us drop a report.
  json::Parser parser;
  const auto receipts =
      within("not an aggregator's answer", [&] { return parser.parse(response.body)["items"].required().items(); });
  spool_.acknowledge(options_.number, item.name);
  for (const auto& receipt : receipts) {
    if (item.measured)
      delay_ = fromSeconds(std::clamp(receipt["sendDelaySeconds"].number().value_or(0), 0.0, inSeconds(kLongestDelay)));
    if (const auto told = receipt["extendedResources"]) options_.onInstruction(readInstruction(told));
  }
}

}  // namespace allot::uplink
