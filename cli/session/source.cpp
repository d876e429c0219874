#include "cli/session/source.h"

#include "aggregator/api/router/router.h"
#include "cli/session/supervisor.h"
#include "shared/base/cancellation.h"
#include "shared/http/deadline.h"

namespace allot::cli {
namespace {

constexpr Duration kDefaultTimeout = 2min;
/// An aggregator has this long after the deadline to say that it has passed.
constexpr Duration kAnswerGrace = 5s;
constexpr Duration kRetryAggregatorAfter = 30s;

[[noreturn]] void failForDeadline(Duration timeout) {
  throw Error(Fault::Unreachable,
              fmt::format("the deadline of {} passed before the work was done; to allow more time, raise --timeout",
                          formatDuration(timeout)),
              {.reason = std::string(http::kCallerDeadline)});
}

/// Shows `activity` while `work` runs, and stops that after `timeout`.
void supervise(const std::string& activity, std::optional<Duration> timeout, const std::function<void()>& work) {
  const Supervisor supervisor(activity, timeout);
  if (!timeout) return work();
  try {
    const CancellationScope scope(supervisor.deadline());
    work();
  } catch (const Cancelled&) {
    failForDeadline(*timeout);
  }
}

}  // namespace

Source::Source(const Options& options, bool needsAggregator) : options_(options) {
  if (needsAggregator) {
    requireAggregator();
  } else {
    destination_ = chooseDestination(options);
    if (!destination_.aggregator) inProcess_.emplace(options, destination_.cluster);
  }
}

void Source::requireAggregator() {
  if (options_.direct) refuse("only an aggregator knows that: leave out --direct");
  if (options_.namesFiles() || namesCluster(options_) || namesAggregator(options_)) {
    destination_ = chooseDestination(options_);
    if (destination_.aggregator) return;
    if (!destination_.cluster) refuse("only an aggregator knows that: give --server");
    if (!options_.schedulerConfig.empty()) refuse("only an aggregator knows that: leave out --scheduler-config");
    if (!findInstalled())
      refuse("only an aggregator knows that, and this cluster shows none: install the chart, or give --server");
    return;
  }
  // Whoever has an aggregator on this host may also have a kubeconfig that has nothing to do with it, or is broken.
  if (!givesCredentials(options_) && mayUseInstalledAggregator(options_)) {
    try {
      destination_ = chooseDestination(options_);
      if (destination_.aggregator || findInstalled()) return;
    } catch (const Error& error) {
      if (error.cause().reason == http::kCallerDeadline) throw;
      printNote(
          fmt::format("asking the aggregator on this host, because the kubeconfig leads to none: {}", error.what()));
    }
  }
  destination_ = thisHost(options_);
}

bool Source::findInstalled() {
  if (!lookedForInstalled_) {
    supervise("Looking for the aggregator", options_.timeout,
              [&] { destination_.aggregator = findInstalledAggregator(destination_.cluster); });
    lookedForInstalled_ = true;
  }
  return destination_.aggregator != nullptr;
}

std::string Source::podNamespace() const {
  if (options_.allNamespaces) return "";
  return options_.ns.empty() && destination_.cluster ? destination_.cluster->config().ns : options_.ns;
}

std::string Source::send(const http::Request& request, const std::string& onlyNamespace) {
  if (!inProcess_) return askAggregator(request);
  const bool mayAskInstalled = destination_.cluster && mayUseInstalledAggregator(options_) && isReadOnly(request);
  if (!mayAskInstalled || std::chrono::steady_clock::now() < retryAt_) return answerInProcess(request, onlyNamespace);
  return askInstalledOrDirectly(request, onlyNamespace);
}

std::string Source::askInstalledOrDirectly(const http::Request& request, const std::string& onlyNamespace) {
  std::optional<Error> failure;
  try {
    if (findInstalled()) {
      std::string body = askAggregator(request);
      lastNote_.clear();
      return body;
    }
  } catch (const Error& error) {
    if (!mayFallBackAfter(error)) throw;
    failure = error;
  }
  if (!failure) return answerInProcess(request, onlyNamespace);

  const bool wasRefused = failure->fault() == Fault::Forbidden;
  if (!wasRefused) retryAt_ = std::chrono::steady_clock::now() + kRetryAggregatorAfter;
  try {
    std::string body = answerInProcess(request, onlyNamespace);
    printNote(noteOfFallback(*failure));
    return body;
  } catch (const Error& error) {
    // The aggregator's refusal names the least that is missing.
    if (wasRefused && error.fault() == Fault::Forbidden) throw Error(*failure);
    // If the lookup has failed too, the trouble is the API server's, and saying it twice wouldn't help.
    if (lookedForInstalled_) printNote(noteOfFallback(*failure));
    throw;
  }
}

bool Source::mayFallBackAfter(const Error& failure) const {
  const std::string& reason = failure.cause().reason;
  if (reason == http::kCallerDeadline) return !options_.timeout;
  if (!lookedForInstalled_) return reason == kRecordUnreadable;
  if (reason == api::kUnknownRoute || reason == api::kUnknownParameter) return true;
  // These are answers to the question, and reading the cluster would give the same.
  return failure.fault() != Fault::BadInput && failure.fault() != Fault::NotFound && failure.fault() != Fault::Conflict;
}

void Source::printNote(const std::string& text) {
  if (std::exchange(lastNote_, text) != text) fmt::print(stderr, "note: {}\n", printable(text));
}

std::string Source::askAggregator(http::Request request) {
  Aggregator& aggregator = *destination_.aggregator;
  const Duration timeout = options_.timeout.value_or(kDefaultTimeout);
  const std::string name = aggregator.name();
  request.headers[std::string(http::kTimeoutHeader)] = fmt::format("{}ms", timeout.count());
  if (aggregator.gainsFromGzip()) request.headers["accept-encoding"] = "gzip";
  http::Response response;
  try {
    supervise("Connecting to " + name, options_.timeout, [&] { aggregator.replica(); });
    const Supervisor supervisor("Waiting for " + name, std::nullopt);
    response = aggregator.send(request, timeout + kAnswerGrace);
  } catch (const http::ConnectionLost& lost) {
    if (!lost.details().timedOut) throw;
    if (isReadOnly(request)) failForDeadline(timeout);
    throw lost.withMessage(
        fmt::format("{} gave no answer in {}, and may still make the change; to wait longer, raise --timeout", name,
                    formatDuration(timeout)));
  } catch (const Error& error) {
    if (!destination_.isThisHost) throw;
    throw error.withMessage(
        fmt::format("{}; {}", error.what(),
                    lookedForInstalled_
                        ? "the kubeconfig's cluster shows no aggregator either, so install the chart, or give --server"
                        : "start an aggregator here, or give --server, -f or --kubeconfig"));
  }
  if (!response.ok() && http::errorOf(response).cause().reason == http::kCallerDeadline) failForDeadline(timeout);
  if (!response.ok()) throw http::errorOf(response);
  if (!response.body.starts_with("{\"items\":")) fail(Fault::Unreachable, "{} is not an aggregator", name);
  return std::move(response.body);
}

std::string Source::answerInProcess(const http::Request& request, const std::string& onlyNamespace) {
  try {
    return inProcess_->answer(request, onlyNamespace);
  } catch (const Cancelled&) {
    if (!options_.timeout) throw;
    failForDeadline(*options_.timeout);
  }
}

void Source::stream(const http::Request& request, const std::function<bool(std::string_view)>& onLine) {
  const http::Response response =
      destination_.aggregator->exchange(request, [&](http::Client& client, const http::Request& ready) {
        return client.stream(ready, http::kClientTimeout, onLine);
      });
  if (!response.ok()) throw http::errorOf(response);
}

void Source::download(const http::Request& request, const std::function<void(std::string_view)>& onPiece) {
  const Supervisor supervisor("Copying from " + destination_.aggregator->name(), std::nullopt);
  const http::Response response =
      destination_.aggregator->exchange(request, [&](http::Client& client, const http::Request& ready) {
        return client.download(ready, options_.timeout.value_or(30min), onPiece);
      });
  if (!response.ok()) throw http::errorOf(response);
}

}  // namespace allot::cli
