#include "cli/contexts/ask.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "cli/session/supervisor.h"
#include "shared/base/cancellation.h"
#include "shared/base/spelling.h"

namespace allot::cli {
namespace {

constexpr size_t kMaxContextsAtOnce = 32;
// Without --timeout, these two keep one cluster from holding up the others.
constexpr Duration kSignOfLifeWithin = 8s;
constexpr Duration kAnswerWithin = 30s;

std::vector<std::string> chosenContexts(const Options& options) {
  if (options.allContexts && !options.contexts.empty()) refuse("give --contexts or --all-contexts, not both");
  if (!options.kube.context.empty() || !options.server.empty() || options.namesFiles())
    refuse("--contexts and --all-contexts go with none of --context, --server, -f and -k");
  std::vector<std::string> known = kube::contextNames(options.kube);
  if (known.empty()) refuse("--contexts and --all-contexts need a kubeconfig that has contexts");
  if (options.allContexts) return known;

  std::vector<std::string> chosen;
  for (const std::string& list : options.contexts) {
    for (const std::string_view part : split(list, ',')) {
      const std::string name(trim(part));
      within("--contexts", [&] { requireOneOf(name, known); });
      if (std::ranges::count(chosen, name) == 0) chosen.push_back(name);
    }
  }
  if (chosen.empty()) refuse("--contexts: the value is empty; is a variable not set?");
  return chosen;
}

/// Runs `work`, and stops it after `timeout`.
void limitTo(Duration timeout, const std::string& late, const std::function<void()>& work) {
  const Supervisor timer("", timeout);
  try {
    const CancellationScope scope(timer.deadline());
    work();
  } catch (const Cancelled&) {
    fail(Fault::Unreachable, "{} within {}; to wait longer, give a larger --timeout", late, formatDuration(timeout));
  }
}

/// Throws only if the API server is silent. It sends no credential, so a refusal of any sort says nothing yet.
void awaitSignOfLife(const kube::Config& config) {
  limitTo(kSignOfLifeWithin, config.server.url() + " gave no sign of life", [&] {
    try {
      http::Client(config.server, config.tls, {}, {.proxy = config.proxy}).send({.target = "/version"});
    } catch (const Error&) {
      throwIfCancelled();
    }
  });
}

void askContext(Options options, bool needsAggregator, const Question& question, ClusterAnswer& answer) {
  options.kube.context = answer.cluster;
  options.kube.mayPrompt = false;
  try {
    if (!options.timeout) {
      awaitSignOfLife(kube::findConfig(options.kube).value());
      options.timeout = kAnswerWithin;
    }
    limitTo(*options.timeout, "no answer came", [&] {
      Source source(options, needsAggregator);
      answer.body = question(source);
    });
  } catch (const Error& error) {
    answer.failure = error;
  } catch (const std::exception& error) {
    answer.failure = Error(Fault::Internal, error.what());
  }
}

}  // namespace

std::vector<ClusterAnswer> askContexts(const Options& options, bool needsAggregator, const Question& question) {
  std::vector<ClusterAnswer> answers;
  for (std::string& name : chosenContexts(options)) answers.push_back({std::move(name)});

  const Supervisor supervisor("Asking " + counted(std::ssize(answers), "cluster"), std::nullopt);
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < answers.size(); i = next++) askContext(options, needsAggregator, question, answers[i]);
  };
  std::vector<std::jthread> workers;
  while (workers.size() < std::min(answers.size(), kMaxContextsAtOnce)) workers.emplace_back(work);
  for (std::jthread& worker : workers) worker.join();
  return answers;
}

}  // namespace allot::cli
