#include "aggregator/recording/promises.h"

#include "aggregator/store/records/specs.h"
#include "core/accounting/nodes.h"
#include "shared/json/writer.h"

namespace allot {
namespace {

using history::Promise;

constexpr Duration kBeatEvery = 2s;
constexpr size_t kBatch = 1000;

/// Empty for none, or one that has finished.
std::optional<Promise> promiseOf(const Pod* pod) {
  if (pod == nullptr || pod->finished()) return std::nullopt;
  static const Snapshot kUnmeasured;
  ByName<ResourceSummary> ledgers{{"", summaryOf(*pod, {})}};
  for (ContainerView& view : containersOf(kUnmeasured, *pod))
    ledgers.emplace(view.container->name, std::move(view.resources));
  return Promise{pod->node,
                 pod->ns,
                 pod->name,
                 pod->owner.kind,
                 pod->owner.name,
                 json::toText(pod->labels),
                 history::figuresText(ledgers)};
}

std::optional<Promise> promiseOfNode(const Snapshot& snapshot, const std::string& name) {
  if (snapshot.node(name) == nullptr) return std::nullopt;
  return Promise{
      .node = name, .labels = "{}", .figures = history::figuresText({{"", nodeViewOf(snapshot, name).resources}})};
}

/// Writes in short transactions, so that reports go on meanwhile.
class Batch {
 public:
  explicit Batch(history::Database& db) : db_(db) {}
  void begin(Promise promise, Time time) { add(std::move(promise), time, Time::max()); }
  void end(Promise promise, Time time) { add(std::move(promise), time, time); }
  void change(std::optional<Promise> before, std::optional<Promise> after, Time time) {
    if (before && after && before->digest() == after->digest()) return;
    if (before) end(std::move(*before), time);
    if (after) begin(std::move(*after), time);
  }
  void flush() {
    if (waiting_.empty()) return;
    db_.transact([&] {
      for (const Promise& it : waiting_)
        it.until == Time::max() ? history::beginPromise(db_, it) : history::endPromise(db_, it, it.until);
    });
    waiting_.clear();
  }

 private:
  void add(Promise promise, Time since, Time until) {
    promise.since = since;
    promise.until = until;
    waiting_.push_back(std::move(promise));
    if (waiting_.size() >= kBatch) flush();
  }

  history::Database& db_;
  std::vector<Promise> waiting_;
};

template <class Map>
auto pointerIn(const Map& map, const std::string& key) {
  const auto* found = lookup(map, key);
  return found == nullptr ? nullptr : found->get();
}

}  // namespace

/// What is the same as when the last run ended held all along. What isn't ended then, for all that is known.
void PromiseRecorder::reconcile(const Snapshot& snapshot) {
  std::optional<Time> lastBeat;
  std::vector<Promise> ended;
  std::vector<int64_t> open;
  db_.read([&](history::Database& db) {
    lastBeat = history::lastBeat(db);
    for (const bool ofNodes : {true, false}) {
      history::readPromises(
          db, {.ofNodes = ofNodes, .from = Time::max() - 1ms, .until = Time::max()}, [&](const Promise& it) {
            const auto present = ofNodes ? promiseOfNode(snapshot, it.node) : promiseOf(snapshot.pod(it.ns, it.pod));
            present && present->digest() == it.digest() ? open.push_back(it.digest())
                                                        : ended.push_back({it.node, it.ns, it.pod});
          });
    }
  });
  std::ranges::sort(open);
  Batch batch(db_);
  for (Promise& promise : ended) batch.end(std::move(promise), lastBeat.value_or(snapshot.time));
  // Files say since when their objects exist, and a cluster's deleted ones would be missing from that past.
  const bool dated = !lastBeat && snapshot.origin == Origin::Files;
  const auto begin = [&](std::optional<Promise> promise, Time created) {
    if (promise && !std::ranges::binary_search(open, promise->digest()))
      batch.begin(std::move(*promise), dated && created > Time() ? std::min(created, snapshot.time) : snapshot.time);
  };
  for (const auto& entry : snapshot.nodes()) {
    Time complete;
    for (const Pod* pod : snapshot.podsOn(entry.first))
      complete = std::max(complete, pod->scheduling.created > Time() ? pod->scheduling.created : snapshot.time);
    begin(promiseOfNode(snapshot, entry.first), complete);
  }
  for (const PodPtr& pod : snapshot.pods()) begin(promiseOf(pod.get()), pod->scheduling.created);
  batch.flush();
}

void PromiseRecorder::recordChanges(const Snapshot& snapshot) {
  const Snapshot before = *std::exchange(stored_, std::nullopt);
  Batch batch(db_);
  for (auto a = before.pods().begin(), b = snapshot.pods().begin();
       a != before.pods().end() || b != snapshot.pods().end();) {
    const bool both = a != before.pods().end() && b != snapshot.pods().end();
    const int order = !both ? (a == before.pods().end() ? 1 : -1) : *a == *b ? 0 : (*a)->key().compare((*b)->key());
    const Pod *was = order <= 0 ? (a++)->get() : nullptr, *is = order >= 0 ? (b++)->get() : nullptr;
    if (was != is) batch.change(promiseOf(was), promiseOf(is), snapshot.time);
  }
  for (const auto& [name, node] : snapshot.nodes()) {
    if (pointerIn(before.nodes(), name) != node.get() ||
        pointerIn(before.podIndex->byNode, name) != pointerIn(snapshot.podIndex->byNode, name))
      batch.change(promiseOfNode(before, name), promiseOfNode(snapshot, name), snapshot.time);
  }
  for (const auto& entry : before.nodes()) {
    if (!snapshot.nodes().contains(entry.first)) batch.end({entry.first}, snapshot.time);
  }
  batch.flush();
}

void PromiseRecorder::record(const Snapshot& snapshot) {
  if (!stored_) {
    reconcile(snapshot);
  } else if (snapshot.nodeIndex != stored_->nodeIndex || snapshot.podIndex != stored_->podIndex) {
    recordChanges(snapshot);
  }
  stored_ = Snapshot{.nodeIndex = snapshot.nodeIndex, .podIndex = snapshot.podIndex};
  // While the API server is away nothing is seen, which is as if the aggregator were.
  if (!snapshot.current()) began_ = {};
  if (!snapshot.current() || (began_ != Time() && std::chrono::abs(snapshot.time - beaten_) < kBeatEvery)) return;
  const Time began = std::exchange(began_, {});
  db_.transact([&] { history::beat(db_, began == Time() ? snapshot.time : began, snapshot.time); });
  began_ = began == Time() ? snapshot.time : began;
  beaten_ = snapshot.time;
}

}  // namespace allot
