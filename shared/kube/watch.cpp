#include "shared/kube/watch.h"

#include <random>

#include "shared/base/wait.h"
#include "shared/json/outline.h"
#include "shared/json/value.h"

namespace allot::kube {
namespace {

constexpr int kGone = 410;
constexpr int kMaxRestarts = 5;
constexpr Duration kMaxBackoff = 10s;

/// The server ends each watch after five to ten minutes, so that the watchers of a cluster don't renew together.
std::chrono::seconds watchLength() {
  std::random_device source;
  return std::chrono::seconds(std::uniform_int_distribution(300, 600)(source));
}

/// Runs one watch request, and advances `version` with each event. It clears `version` if a new list is needed.
void watchOnce(Client& client, const Collection& collection, Observer& observer, std::string& version) {
  const auto length = watchLength();
  const std::string target = http::makeTarget(collection.path, {{"watch", "true"},
                                                                {"allowWatchBookmarks", "true"},
                                                                {"resourceVersion", version},
                                                                {"fieldSelector", collection.fieldSelector},
                                                                {"timeoutSeconds", std::to_string(length.count())}});
  json::Parser parser;
  const auto onEvent = [&](std::string_view line) {
    if (trim(line).empty()) return true;
    try {
      const json::Value event = parser.parse(line);
      const json::Value object = event["object"];
      const std::string_view type = event["type"].text();
      if (type == "ADDED" || type == "MODIFIED") observer.changed(object);
      if (type == "DELETED") observer.deleted(object);
      version = type == "ERROR" ? "" : object["metadata"]["resourceVersion"].string();
    } catch (const Error&) {
      version.clear();  // Some change was missed. A list reads each object by itself.
    }
    return !version.empty();
  };
  const http::Response response = client.send({.target = target}, length + 30s, onEvent);
  if (response.status == kGone) return version.clear();
  if (!response.ok()) throw http::errorOf(response);
}

}  // namespace

std::string list(Client& client, const Collection& collection, Observer& observer) {
  json::Parser parser;
  std::string token;
  for (int restarts = 0;;) {
    if (token.empty()) observer.listBegan();
    const http::Query query{{"limit", "500"}, {"continue", token}, {"fieldSelector", collection.fieldSelector}};
    const http::Response response = client.send({.target = http::makeTarget(collection.path, query)}, 90s);
    if (response.status == kGone && !token.empty() && ++restarts <= kMaxRestarts) {
      token.clear();
      continue;
    }
    if (!response.ok()) throw http::errorOf(response);

    std::string_view text = response.body;
    const json::Outline page = json::takeDocument(text);
    for (const auto item : page.items) {
      try {
        observer.listed(parser.parse(item));
      } catch (const Error& error) {
        observer.unreadable(error.what());
      }
    }
    const json::Value metadata = parser.parse(page.envelope)["metadata"];
    token = metadata["continue"].string();
    if (token.empty()) {
      observer.listEnded();
      return metadata["resourceVersion"].string();
    }
  }
}

void watch(const std::shared_ptr<Cluster>& cluster, const Collection& collection, Observer& observer,
           const std::stop_token& stop) {
  Client client(cluster, stop);
  Backoff backoff(kMaxBackoff);
  std::string version;
  bool failing = false;
  do {
    const Time started = now();
    try {
      if (version.empty()) {
        version = list(client, collection, observer);
      } else if (failing) {
        // A watch may be silent for minutes, so it can't tell us that the server is back.
        client.call("GET",
                    http::makeTarget(collection.path, {{"limit", "1"}, {"fieldSelector", collection.fieldSelector}}));
      }
      if (failing) observer.health(nullptr);
      failing = false;
      watchOnce(client, collection, observer, version);
    } catch (const Error& error) {
      if (stop.stop_requested()) return;
      if (error.fault() == Fault::NotFound || error.fault() == Fault::TooLarge) version.clear();
      failing = true;
      observer.health(&error);
    }
    if (now() - started > kMaxBackoff) backoff.reset();
  } while (sleepFor(backoff.next(), stop));
}

}  // namespace allot::kube
