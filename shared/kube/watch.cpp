#include "shared/kube/watch.h"

#include <random>
#include <utility>

#include "shared/base/wait.h"
#include "shared/json/outline.h"
#include "shared/json/value.h"

namespace allot::kube {
namespace {

constexpr int kGone = 410;
constexpr int kMaxRestarts = 5;
constexpr Duration kMaxBackoff = 10s;
/// The API server gives up on a list after a minute.
constexpr Duration kListTimeout = 65s;
/// The length of a watch that finds out whether an outage is over.
constexpr std::chrono::seconds kTrialLength = 1s;
/// A watch that ends sooner than this, and brings nothing new, doesn't show that watching works.
constexpr Duration kShortestUsefulWatch = 500ms;
constexpr int kMaxUselessWatches = 3;

std::chrono::seconds randomLength(const WatchTiming& timing) {
  std::random_device source;
  return std::chrono::seconds(std::uniform_int_distribution(timing.shortest.count(), timing.longest.count())(source));
}

/// Keeps an observer up to date with one collection.
class Watcher {
 public:
  Watcher(const std::shared_ptr<Cluster>& cluster, const Collection& collection, Observer& observer,
          const std::stop_token& stop, const WatchTiming& timing)
      : cluster_(cluster),
        collection_(collection),
        observer_(observer),
        stop_(stop),
        timing_(timing),
        // While a watch waits for its turn, changes go unseen. So a request to wait counts as a failure.
        client_(cluster, stop, Client::RetryAfter::Ignore) {}

  /// Runs one watch, after a list if that is needed. Returns how long to wait before the next.
  Duration step() {
    try {
      if (version_.empty()) {
        if (!listClient_) listClient_.emplace(cluster_, stop_);
        version_ = list(*listClient_, collection_, observer_);
        listClient_.reset();
      }
      const bool worked = watchOnce();
      if (version_.empty()) return backoff_.next();
      if (!worked) return 0s;
      if (std::exchange(failing_, false)) observer_.health(nullptr);
      uselessWatches_ = 0;
      backoff_.reset();
      return 0s;
    } catch (const Error& error) {
      if (stop_.stop_requested()) return 0s;
      if (error.fault() == Fault::NotFound || error.fault() == Fault::TooLarge) version_.clear();
      failing_ = true;
      observer_.health(&error);
      return std::max(backoff_.next(), std::exchange(retryAfter_, 0s));
    }
  }

 private:
  /// Returns whether the watch worked until its end. Load balancers cut idle connections, so it makes no difference
  /// whether the server ended it. It throws if the watch is refused or goes silent, or if too many end at once.
  bool watchOnce() {
    const auto began = std::chrono::steady_clock::now();
    const std::string versionBefore = version_;
    std::optional<Error> cut;
    bool accepted = true;
    try {
      receiveEvents(failing_ ? kTrialLength : randomLength(timing_));
    } catch (const http::ConnectionLost& lost) {
      if (lost.details().timedOut || stop_.stop_requested()) throw;
      accepted = lost.details().responseBegan;
      cut = lost;
    }
    const bool lasted = std::chrono::steady_clock::now() - began >= kShortestUsefulWatch;
    if (accepted && (lasted || version_ != versionBefore)) return true;
    if (!failing_ && ++uselessWatches_ < kMaxUselessWatches) return false;
    throw cut.value_or(Error(Fault::Unreachable, "each watch ends as soon as it has begun"));
  }

  void receiveEvents(std::chrono::seconds length) {
    const std::string target = http::makeTarget(collection_.path, {{"watch", "true"},
                                                                   {"allowWatchBookmarks", "true"},
                                                                   {"resourceVersion", version_},
                                                                   {"fieldSelector", collection_.fieldSelector},
                                                                   {"timeoutSeconds", std::to_string(length.count())}});
    json::Parser parser;
    const auto onLine = [&](std::string_view line) {
      if (!trim(line).empty()) applyEvent(parser, line);
      return !version_.empty();
    };
    const http::Response response = client_.send({.target = target}, length + timing_.grace, onLine);
    if (response.status == kGone) return version_.clear();
    if (response.ok()) return;
    retryAfter_ = http::retryAfterOf(response).value_or(0s);
    throw http::errorOf(response);
  }

  void applyEvent(json::Parser& parser, std::string_view line) {
    try {
      const json::Value event = parser.parse(line);
      const json::Value object = event["object"];
      const std::string_view type = event["type"].text();
      if (type == "ADDED" || type == "MODIFIED") observer_.changed(object);
      if (type == "DELETED") observer_.deleted(object);
      version_ = type == "ERROR" ? "" : object["metadata"]["resourceVersion"].string();
    } catch (const Error&) {
      version_.clear();  // Some change was missed. A list reads each object by itself.
    }
  }

  const std::shared_ptr<Cluster>& cluster_;
  const Collection& collection_;
  Observer& observer_;
  const std::stop_token& stop_;
  const WatchTiming timing_;
  Client client_;
  std::optional<Client> listClient_;  ///< It keeps its connection until a list succeeds.
  Backoff backoff_{kMaxBackoff};
  std::string version_;  ///< That of the last event. It is empty while a new list is needed.
  bool failing_ = false;
  int uselessWatches_ = 0;  ///< How many in a row have not worked.
  Duration retryAfter_{};
};

}  // namespace

std::string list(Client& client, const Collection& collection, Observer& observer) {
  json::Parser parser;
  std::string token;
  for (int restarts = 0;;) {
    if (token.empty()) observer.listBegan();
    const http::Query query{{"limit", "500"}, {"continue", token}, {"fieldSelector", collection.fieldSelector}};
    const http::Response response = client.send({.target = http::makeTarget(collection.path, query)}, kListTimeout);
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
           const std::stop_token& stop, const WatchTiming& timing) {
  Watcher watcher(cluster, collection, observer, stop, timing);
  Duration pause{};
  while (sleepFor(pause, stop)) pause = watcher.step();
}

}  // namespace allot::kube
