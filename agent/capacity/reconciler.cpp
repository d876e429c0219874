#include "agent/capacity/reconciler.h"

#include <cstdio>

#include "shared/base/file.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::capacity {
namespace {

constexpr Duration kMinPatchInterval = 500ms;
constexpr Duration kMaxBackoff = 10s;

}  // namespace

Reconciler::Reconciler(Options options) : options_(std::move(options)) {
  if (const auto saved = tryReadFile(options_.stateFile)) {
    managing_ = true;
    try {
      json::Parser parser;
      instruction_ = readCapacityInstruction(parser.parse(*saved));
    } catch (const Error& error) {
      log::warning("{}: {}", options_.stateFile, error.what());
    }
  }
  if (!options_.flags.empty()) {
    managing_ = true;
    save();
  }
  if (options_.cluster) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

bool Reconciler::wantsAny() const { return !options_.flags.empty() || !instruction_.set.empty(); }

void Reconciler::save() const {
  try {
    replaceFile(options_.stateFile, json::toText(instruction_), Durability::Synced);
  } catch (const Error& error) {
    log::warning("{}", error.what());
  }
}

void Reconciler::setInstruction(const CapacityInstruction& instruction) {
  const std::lock_guard lock(mutex_);
  if (instruction == instruction_) return;
  instruction_ = instruction;
  managing_ = true;
  dirty_ = true;
  save();
  wake_.notify_all();
}

ByName<std::string> Reconciler::errors() {
  const std::lock_guard lock(mutex_);
  ByName<std::string> errors = refused_;
  std::string failure = watchFailure_.empty() ? patchFailure_ : watchFailure_;
  if (!options_.cluster) failure = "the agent has no kubeconfig: start it with --kubeconfig, or in a pod";
  if (failure.empty()) return errors;
  for (const auto* wanted : {&options_.flags, &std::as_const(instruction_.set)}) {
    for (const auto& entry : *wanted) errors.emplace(entry.first, failure);
  }
  for (const auto& name : instruction_.remove) errors.emplace(name, failure);
  return errors;
}

void Reconciler::listed(const json::Value& object) {
  try {
    listed_ = {readNodeCapacity(object), object["metadata"]["resourceVersion"].string()};
  } catch (const Error& error) {
    log::warning("Node {}: {}", options_.node, error.what());
  }
}

void Reconciler::listEnded() { observe(listed_); }

void Reconciler::changed(const json::Value& object) {
  listed(object);
  observe(listed_);
}

void Reconciler::observe(std::optional<Observed> node) {
  const std::lock_guard lock(mutex_);
  node_ = std::move(node);
  watchFailure_ = node_ ? "" : fmt::format("the cluster has no Node {}; see --node-name", quote(options_.node));
  if (!node_) log::warning("{}", watchFailure_);
  dirty_ = true;
  wake_.notify_all();
}

void Reconciler::health(const Error* failure) {
  const std::lock_guard lock(mutex_);
  if (failure == nullptr) {
    if (node_) watchFailure_.clear();  // A Node that is missing stays a failure.
    return;
  }
  if (watchFailure_ != failure->what()) log::warning("watching the Node: {}", failure->what());
  watchFailure_ = failure->what();
}

void Reconciler::run(const std::stop_token& stop) {
  kube::Client client(options_.cluster, stop);
  Backoff backoff(kMaxBackoff);
  std::jthread watcher;
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [&] { return dirty_; }) && !stop.stop_requested()) {
    dirty_ = false;
    if (!managing_) continue;
    if (!watcher.joinable()) {
      node_.reset();
      watcher = std::jthread([this](const std::stop_token& done) {
        kube::watch(options_.cluster, {"/api/v1/nodes", "metadata.name=" + options_.node}, *this, done);
      });
    }
    if (!node_) continue;
    const Observed node = *node_;
    const CapacityInstruction instruction = instruction_;
    // Once nothing is wanted and nothing is left on the Node, the agent stops watching it.
    const bool finished = !wantsAny() && node.state.owned.empty();
    if (finished) {
      managing_ = false;
      refused_.clear();
      std::remove(options_.stateFile.c_str());
    }

    lock.unlock();
    if (finished) watcher = {};
    const bool done = finished || reconcile(client, node, instruction);
    if (done) backoff.reset();
    sleepFor(done ? kMinPatchInterval : backoff.next(), stop);
    lock.lock();
    if (!done) dirty_ = true;
  }
}

bool Reconciler::reconcile(kube::Client& client, const Observed& node, const CapacityInstruction& instruction) {
  const CapacityPlan plan = planCapacity(node.state, options_.flags, instruction);
  std::string failure;
  try {
    if (!plan.operations.empty()) {
      client.call("PATCH", fmt::format("/api/v1/nodes/{}/status?fieldManager=allot-agent", http::escape(options_.node)),
                  formatNodePatch(plan, node.version), "application/json-patch+json");
      log::info("patched Node {}: {}", options_.node, json::toText(plan.operations));
    }
  } catch (const Error& error) {
    if (error.fault() == Fault::Conflict) return false;  // The watch is about to bring the newer Node.
    failure = error.what();
  }
  const std::lock_guard lock(mutex_);
  if (!failure.empty() && failure != patchFailure_) log::warning("patching the Node: {}", failure);
  for (const auto& [name, why] : plan.refused) {
    if (!refused_.contains(name)) log::warning("{}: {}", name, why);
  }
  patchFailure_ = failure;
  refused_ = plan.refused;
  return failure.empty();
}

}  // namespace allot::capacity
