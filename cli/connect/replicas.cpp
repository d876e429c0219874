#include "cli/connect/replicas.h"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <thread>

#include "cli/connect/tunnel.h"
#include "shared/base/cancellation.h"

namespace allot::cli {
namespace {

constexpr Duration kHeadStart = 1500ms;
constexpr Duration kAttemptTimeout = 10s;

struct Attempt {
  enum class State { Waiting, Running, Failed, Answered, Ready };

  std::string pod;
  std::stop_source stop;
  std::unique_ptr<http::Client> client;
  State state = State::Waiting;
  std::optional<Error> failure;
  std::jthread thread;

  bool wasForbidden() const { return failure && failure->cause().reason == kEveryWayForbidden; }
};
using Attempts = std::list<Attempt>;

class Race {
 public:
  explicit Race(Attempts& attempts) : attempts_(attempts) {}

  /// The winner is null if all have failed. No attempt is running when it returns.
  Attempt* run() {
    std::unique_lock lock(mutex_);
    const std::stop_token cancelled = currentCancellation();
    for (Attempt& attempt : attempts_) {
      attempt.state = Running;
      attempt.thread = std::jthread([this, &attempt] { probe(attempt); });
      ended_.wait_for(lock, cancelled, kHeadStart, [&] { return attempt.state != Running || first(Ready) != nullptr; });
      if (first(Ready) != nullptr || cancelled.stop_requested()) break;
    }
    ended_.wait(lock, cancelled, [&] { return first(Running) == nullptr || first(Ready) != nullptr; });
    Attempt* winner = first(Ready) != nullptr ? first(Ready) : first(Answered);
    lock.unlock();
    for (Attempt& attempt : attempts_) {
      if (&attempt != winner) attempt.stop.request_stop();
      if (attempt.thread.joinable()) attempt.thread.join();
    }
    return winner;
  }

 private:
  using enum Attempt::State;

  Attempt* first(Attempt::State state) {
    const auto found = std::ranges::find(attempts_, state, &Attempt::state);
    return found == attempts_.end() ? nullptr : &*found;
  }

  void probe(Attempt& attempt) {
    Attempt::State outcome = Failed;
    try {
      outcome = attempt.client->send({.target = "/readyz"}, kAttemptTimeout).ok() ? Ready : Answered;
    } catch (const Error& error) {
      attempt.failure = error;
    } catch (const std::exception& error) {
      attempt.failure = Error(Fault::Internal, error.what());
    }
    const std::lock_guard lock(mutex_);
    attempt.state = outcome;
    ended_.notify_all();
  }

  Attempts& attempts_;
  std::mutex mutex_;
  std::condition_variable_any ended_;
};

/// Most callers may use only one passage, so a refusal tells less than any other failure.
Error failureOf(const Attempts& attempts) {
  ByName<const Attempt*> mostTelling;
  for (const Attempt& attempt : attempts) {
    const Attempt*& known = mostTelling[attempt.pod];
    if (known == nullptr || (known->wasForbidden() && !attempt.wasForbidden())) known = &attempt;
  }
  std::vector<std::string> lines;
  for (const auto& [pod, attempt] : mostTelling)
    lines.push_back(fmt::format("pod {}: {}", pod, attempt->failure ? attempt->failure->what() : "no answer"));
  const bool forbidden = std::ranges::all_of(attempts, &Attempt::wasForbidden);
  return {Fault::Unreachable, join(lines, "; "), {.reason = std::string(forbidden ? kEveryWayForbidden : "")}};
}

std::string authorityOf(const std::shared_ptr<kube::Cluster>& cluster, const Installation& installation) {
  try {
    kube::Client client(cluster);
    return readAuthority(client, installation);
  } catch (const Error& error) {
    throw Error(Fault::Unreachable, error.what(), error.cause());
  }
}

}  // namespace

ConnectedReplica connectToReplica(const std::shared_ptr<kube::Cluster>& cluster, const Installation& installation,
                                  const kube::Credential& credential) {
  const std::string authority = authorityOf(cluster, installation);
  Attempts attempts;
  for (const std::string& pod : installation.pods) {
    for (const Passage passage : installation.passages) {
      Attempt& attempt = attempts.emplace_back();
      attempt.pod = pod;
      attempt.client =
          makeTunnelClient(cluster, {installation, authority, pod, passage}, credential, attempt.stop.get_token());
    }
  }
  Attempt* winner = Race(attempts).run();
  throwIfCancelled();
  if (winner == nullptr) throw failureOf(attempts);
  return {winner->pod, std::move(winner->client)};
}

}  // namespace allot::cli
