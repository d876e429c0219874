#include "aggregator/cluster/watch/cluster.h"

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/decode/rule.h"
#include "aggregator/cluster/watch/metrics_api.h"
#include "shared/base/log.h"
#include "shared/base/wait.h"
#include "shared/kube/watch.h"

namespace allot {
namespace {

constexpr Duration kMetricsEvery = 15s;

/// Copies one kind of object into the state. One that can't be read becomes a warning, and the rest go on.
template <class Object>
class Mirror : public kube::Observer {
 public:
  using Read = std::function<Object(const json::Value&)>;
  Mirror(State& state, std::string kind, std::string path, Read read, Progress progress = {})
      : state_(state),
        kind_(std::move(kind)),
        path_(std::move(path)),
        read_(std::move(read)),
        progress_(std::move(progress)) {}

  const std::string& path() const { return path_; }
  void tell(SpecSink& specs) { specs_ = &specs; }

  void listBegan() override {
    listed_.clear();
    if (specs_ != nullptr) specs_->listBegan(path_);
    for (const auto& key : std::exchange(odd_, {})) state_.warn(key, "");
  }
  void listed(const json::Value& object) override {
    if (auto decoded = decode(object)) listed_[keyOf(object)] = std::move(decoded);
    if (progress_ && listed_.size() % 500 == 0) progress_(counted(std::ssize(listed_), kind_));
  }
  void unreadable(std::string_view why) override { complain(kind_, why); }
  void listEnded() override {
    if (specs_ != nullptr) specs_->listEnded(path_);
    if constexpr (std::same_as<Object, Rule>) {
      state_.replaceRules(path_, std::exchange(listed_, {}));
    } else {
      state_.replace(std::exchange(listed_, {}));
    }
  }
  void changed(const json::Value& object) override { put(object, decode(object)); }

  void deleted(const json::Value& object) override {
    changed(object);  // Its last status may be the only one that shows a kill.
    if (specs_ != nullptr) specs_->gone(path_, keyOf(object));
    put(object, nullptr);
    excuse(object);
  }

  void health(const Error* failure) override {
    const std::string text = failure == nullptr ? "" : failure->what();
    if constexpr (std::same_as<Object, Registration>) {
      // The CRD is optional.
      state_.trustRegistrations(failure == nullptr);
      if (failure != nullptr && failure->fault() == Fault::NotFound) return;
    } else if constexpr (std::same_as<Object, Rule>) {
      const bool noCrd = failure != nullptr && failure->fault() == Fault::NotFound;
      state_.warn(path_, failure != nullptr && failure->fault() == Fault::Forbidden
                             ? "placement and forecasts can't see all: " + text
                             : "");
      if (noCrd) {
        listBegan();
        return listEnded();
      }
    } else {
      state_.setOutage(kind_, failure == nullptr ? "" : fmt::format("{}s may be out of date: {}", kind_, text));
    }
    if (std::exchange(lastFailure_, text) == text) return;
    failure == nullptr ? log::info("watching {} again", path_) : log::warning("watching {}: {}", path_, text);
  }

 private:
  static std::string keyOf(const json::Value& object) { return describeObject(object, "").substr(1); }

  void put(const json::Value& object, std::shared_ptr<const Object> decoded) {
    if constexpr (std::same_as<Object, Rule>) {
      state_.putRule(path_, keyOf(object), std::move(decoded));
    } else {
      state_.put(keyOf(object), std::move(decoded));
    }
  }

  std::shared_ptr<const Object> decode(const json::Value& object) {
    try {
      std::shared_ptr<const Object> decoded;
      const auto read = [&] { decoded = std::make_shared<const Object>(read_(object)); };
      // Not `?:`, in which GCC 12 ends the scope of a half-built aggregate before it unwinds it.
      if (specs_ == nullptr) {
        read();
      } else {
        specs_->note(path_, {kind_, keyOf(object), partsRead(object, read)});
      }
      excuse(object);
      return decoded;
    } catch (const Error& error) {
      complain(describeObject(object, kind_), error.what());
      return nullptr;
    }
  }

  void complain(const std::string& object, std::string_view why) {
    if (odd_.insert(object).second) log::warning("leaving out {}: {}", object, why);
    state_.warn(object, fmt::format("{} is left out: {}", object, why));
  }

  void excuse(const json::Value& object) {
    if (!odd_.empty() && odd_.erase(describeObject(object, kind_)) > 0) state_.warn(describeObject(object, kind_), "");
  }

  State& state_;
  std::string kind_, path_;
  Read read_;
  Progress progress_;
  SpecSink* specs_ = nullptr;
  ByName<std::shared_ptr<const Object>> listed_;
  std::set<std::string> odd_;
  std::string lastFailure_;
};

Mirror<Rule> mirrorOf(State& state, const RuleKind& kind) {
  return {state, std::string(kind.kind), kind.path(),
          [kind](const json::Value& object) { return readRule(object, kind.kind); }};
}

Mirror<Registration> mirrorOfRegistrations(State& state) {
  return {state, "ExtendedResource", kRegistrations.path(), readRegistration};
}

bool everyNodeHasAgent(const Snapshot& snapshot) {
  for (const auto& entry : snapshot.inventory->nodes) {
    if (snapshot.freshObservation(entry.first) == nullptr) return false;
  }
  return !snapshot.inventory->nodes.empty();
}

}  // namespace

ClusterWatch::ClusterWatch(const std::shared_ptr<kube::Cluster>& cluster, State& state, SpecSink& specs, bool vendors,
                           std::function<void()> onMetrics) {
  const auto watch = [&](auto mirror) {
    mirror.tell(specs);
    threads_.emplace_back([cluster, mirror](const std::stop_token& stop) mutable {
      kube::watch(cluster, {mirror.path()}, mirror, stop);
    });
  };
  watch(Mirror<Node>(state, "Node", "/api/v1/nodes", readNode));
  watch(Mirror<Pod>(state, "Pod", "/api/v1/pods", readPod));
  watch(mirrorOfRegistrations(state));
  for (const RuleKind& kind : kRuleKinds) watch(mirrorOf(state, kind));
  for (const RuleKind& kind : kVendorKinds) {
    if (vendors) watch(mirrorOf(state, kind));
  }
  threads_.emplace_back([cluster, &state, onMetrics = std::move(onMetrics)](const std::stop_token& stop) {
    kube::Client client(cluster, stop);
    do {
      if (everyNodeHasAgent(state.snapshotOfNodes())) continue;
      if (auto metrics = fetchMetrics(client, "")) {
        state.setMetrics(std::move(*metrics));
        onMetrics();
      }
    } while (sleepFor(kMetricsEvery, stop));
  });
}

ClusterWatch::~ClusterWatch() {
  for (auto& thread : threads_) thread.request_stop();
}

void listCluster(const std::shared_ptr<kube::Cluster>& cluster, const std::string& ns, State& state,
                 const Progress& progress) {
  kube::Client client(cluster);
  const auto list = [&](auto mirror) { kube::list(client, {mirror.path()}, mirror); };
  const auto listIfThere = [&](auto mirror) {
    try {
      list(mirror);
    } catch (const Error& error) {
      mirror.health(&error);
    }
  };
  list(Mirror<Pod>(state, "Pod", RuleKind{"Pod", "v1", "pods"}.path(ns), readPod, progress));
  if (ns.empty()) {
    list(Mirror<Node>(state, "Node", "/api/v1/nodes", readNode, progress));
    listIfThere(mirrorOfRegistrations(state));
    for (const RuleKind& kind : kRuleKinds) listIfThere(mirrorOf(state, kind));
    for (const RuleKind& kind : kVendorKinds) listIfThere(mirrorOf(state, kind));
  } else {
    state.replace(ByName<NodePtr>());
  }
  if (auto metrics = fetchMetrics(client, ns)) state.setMetrics(std::move(*metrics));
}

}  // namespace allot
