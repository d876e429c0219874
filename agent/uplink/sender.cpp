#include "agent/uplink/sender.h"

#include "shared/base/log.h"
#include "shared/base/wait.h"

namespace allot::uplink {
namespace {

/// Short, so that a kill arrives soon after the aggregator is back.
constexpr Duration kLongestBackoff = 2s;

/// Whether an aggregator has read the report and will never take it. A proxy's 400 says nothing about the report.
bool isMalformed(const http::Response& response) {
  return (response.status == 400 || response.status == 413) && response.body.starts_with("{\"error\":");
}

}  // namespace

Sender::Sender(Spool& spool, Options options)
    : spool_(spool), options_(std::move(options)), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Sender::run(const std::stop_token& stop) {
  http::Client client(options_.server, {}, stop);
  Backoff backoff(kLongestBackoff);
  std::string lastFailure;
  while (auto item = spool_.next(options_.number, stop)) {
    try {
      send(client, std::move(*item));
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

void Sender::send(http::Client& client, Spool::Item item) {
  http::Request request{"POST", "/api/v1/reports", {{"content-type", "application/json"}}, std::move(item.body)};
  request.headers[std::string(kSentAtHeader)] = formatTime(now());
  if (!options_.token.empty()) request.headers["authorization"] = "Bearer " + options_.token;
  const http::Response response = client.send(request);
  if (isMalformed(response)) {
    log::warning("setting {} aside, as {} refused it: {}", item.name, server().url(), http::errorOf(response).what());
    return spool_.reject(item.name);
  }
  if (!response.ok()) throw http::errorOf(response);

  // Only a receipt counts: some other server's "200 OK" must not make us drop a report.
  json::Parser parser;
  const auto receipts =
      within("not an aggregator's answer", [&] { return parser.parse(response.body)["items"].required().items(); });
  spool_.acknowledge(options_.number, item.name);
  for (const auto& receipt : receipts) {
    if (const auto told = receipt["extendedResources"]) options_.onInstruction(readInstruction(told));
  }
}

}  // namespace allot::uplink
