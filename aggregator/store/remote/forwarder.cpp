#include "aggregator/store/remote/forwarder.h"

#include <deque>

#include "aggregator/runtime/loop/loop.h"
#include "aggregator/store/records/allocations.h"
#include "aggregator/store/records/runs.h"
#include "aggregator/store/remote/writer.h"
#include "aggregator/store/series/outbox.h"
#include "aggregator/store/series/series.h"
#include "aggregator/store/series/tiers.h"
#include "core/model/notice_codes.h"
#include "shared/base/log.h"

namespace allot::remote {
namespace {

using history::Column;
using history::Counter;

constexpr size_t kBytesOfFrames = 32 << 10;
constexpr int64_t kSpecsPerRequest = 10'000;
constexpr Duration kWarnOfRefusalsEvery = 10min;

template <class Named>
Labels labelsOf(Labels labels, const Named& it, std::string_view level, const std::string& container) {
  labels.insert({{"level", std::string(level)},
                 {"node", it.node},
                 {"namespace", it.ns},
                 {"pod", it.pod},
                 {"container", container},
                 {"workload", it.ownerName},
                 {"workload_kind", lowercase(it.ownerKind)}});
  return labels;
}

void addUse(WriteRequest& request, Labels labels, std::vector<history::Slice>& slices) {
  struct Metric {
    std::string_view name;
    Column column;
    double unit;
  };
  history::sortByTime(slices);
  std::vector<std::pair<Time, double>> samples;
  for (const Metric& metric : {Metric{kCpuUsed, Column::Cpu, 1000 * history::kCpuParts},
                               {kCpuPeak, Column::CpuPeak, 1000},
                               {kMemoryUsed, Column::Memory, 1},
                               {kMemoryPeak, Column::MemoryPeak, 1},
                               {kCovered, Column::Covered, 1000}}) {
    samples.clear();
    for (const history::Slice& slice : slices) {
      if (const auto value = slice.get(metric.column))
        samples.emplace_back(slice.time, static_cast<double>(*value) / metric.unit);
    }
    labels["__name__"] = metric.name;
    request.add(labels, samples);
  }
}

void addSpec(WriteRequest& request, Labels labels, const ResourceSummary& summary, Time time) {
  labels["__name__"] = kSpec;
  for (const auto& [resource, it] : summary) {
    labels["resource"] = resource;
    const auto unbounded = it.unbounded > 0 ? std::optional(Amount(it.unbounded)) : std::nullopt;
    for (const auto& [figure, amount] : {std::pair("allocatable", it.allocatable),
                                         {"requested", it.requested},
                                         {"limits", it.limits},
                                         {"unbounded", unbounded}}) {
      labels["figure"] = figure;
      if (amount)
        request.add(labels, {{time, *amount / Amount(resource == kCpu && labels["figure"] != "unbounded" ? 1000 : 1)}});
    }
  }
}

void addAllocation(WriteRequest& request, const Labels& common, const history::AllocationInterval& interval,
                   Time time) {
  const std::string_view whole = interval.pod.empty() ? "node" : "pod";
  for (const auto& [container, summary] : interval.summaries)
    addSpec(request, labelsOf(common, interval, container.empty() ? whole : "container", container), summary, time);
}

/// One queued report, with the node that it is from.
struct NodeFrame {
  std::string node;
  history::QueuedFrame frame;
};
/// The reports of one request, in order of node and then of time.
using Batch = std::vector<NodeFrame>;

/// Splits a batch by node. A batch of one node is split into an older and a newer half.
std::vector<Batch> splitBatch(Batch batch) {
  const bool ofOneNode = batch.front().node == batch.back().node;
  std::vector<Batch> parts(1);
  for (size_t i = 0; i < batch.size(); ++i) {
    const bool beginsPart = ofOneNode ? i == batch.size() / 2 : i > 0 && batch[i].node != parts.back().back().node;
    if (beginsPart) parts.emplace_back();
    parts.back().push_back(std::move(batch[i]));
  }
  return parts;
}

bool isDamaged(const history::QueuedFrame& frame) {
  try {
    history::FrameReader reader(frame.time, frame.bytes);
    while (reader.next()) continue;
    return false;
  } catch (const Error&) {
    return true;
  }
}

class Forwarder {
 public:
  Forwarder(const Store& store, history::Database& db, const std::stop_token& stop)
      : store_(store), db_(db), writer_(store, stop) {}

  Duration requestedPause() const { return writer_.requestedPause(); }

  /// Sends one request of reports, and returns whether there was any to send.
  ///
  /// A store refuses a whole request for one late sample in it. The reports of a refused request are therefore sent in
  /// ever smaller parts, and only a report that is refused on its own is given up.
  bool sendFrames() {
    if (batches_.empty()) takeFromQueue();
    if (batches_.empty()) return false;
    const WriteRequest request = requestFor(batches_.front());
    const std::optional<std::string> refusal = writer_.write(request);
    Batch sent = std::move(batches_.front());
    batches_.pop_front();
    if (refusal && sent.size() > 1) {
      const std::vector<Batch> parts = splitBatch(std::move(sent));
      batches_.insert(batches_.begin(), parts.begin(), parts.end());
    } else if (refusal) {
      countAsRefused(request, *refusal);
    }
    if (batches_.empty()) dequeueTaken();
    return true;
  }

  bool sendSpecs() {
    std::optional<Time> time;
    db_.read([&](history::Database& db) {
      const Time sent(Duration(history::readCounter(db, Counter::SpecsSentUntil)));
      const Time next = floorTo(std::max(sent, now() - history::kKeepSamples), kSpecsEvery) + kSpecsEvery;
      if (history::lastHeartbeat(db) <= next) return;  // That moment is not recorded yet.
      WriteRequest request;
      for (const bool ofNodes : {true, false}) {
        const history::AllocationFilter filter{.ofNodes = ofNodes,
                                               .from = next,
                                               .until = next + 1ms,
                                               .content = history::AllocationFilter::Content::Everything};
        history::readAllocations(db, filter, [&](const history::AllocationInterval& interval) {
          addAllocation(request, store_.labels, interval, next);
          if (request.samples() >= kSpecsPerRequest) send(std::exchange(request, {}));
        });
      }
      send(request);
      time = next;
    });
    if (time)
      db_.transact([&] { history::writeCounter(db_, Counter::SpecsSentUntil, time->time_since_epoch().count()); });
    return time.has_value();
  }

 private:
  /// The reports at the front of the queue that are being sent.
  struct Taken {
    std::optional<int64_t> lastId;
    int64_t damaged = 0;
    int64_t abandonedBefore = 0;  ///< The counter of abandoned reports when these were taken.
  };

  void takeFromQueue() {
    Batch batch;
    db_.read([&](history::Database& db) {
      taken_ = {.abandonedBefore = history::readCounter(db, Counter::AbandonedFrames)};
      for (history::QueuedFrame& frame : history::queuedFrames(db, kBytesOfFrames)) {
        taken_.lastId = frame.id;
        if (isDamaged(frame)) {
          log::warning("a damaged report of {} is not sent to the remote store", formatTime(frame.time));
          ++taken_.damaged;
          continue;
        }
        history::FrameReader reader(frame.time, frame.bytes);
        const auto series = reader.next() ? history::seriesWithId(db, reader.series()) : std::nullopt;
        batch.push_back({series ? series->node : "", std::move(frame)});
      }
    });
    std::ranges::sort(batch, {}, [](const NodeFrame& it) { return std::tie(it.node, it.frame.time); });
    if (taken_.lastId) batches_.push_back(std::move(batch));
  }

  void dequeueTaken() {
    db_.transact([&] {
      // Upkeep may have emptied the queue meanwhile, and its ids then belong to newer reports.
      const int64_t abandoned = history::readCounter(db_, Counter::AbandonedFrames);
      if (abandoned != taken_.abandonedBefore) return;
      history::dequeueUpTo(db_, *taken_.lastId);
      if (taken_.damaged > 0) history::writeCounter(db_, Counter::AbandonedFrames, abandoned + taken_.damaged);
    });
  }

  WriteRequest requestFor(const Batch& batch) {
    std::map<int64_t, std::vector<history::Slice>> bySeries;
    for (const NodeFrame& report : batch) {
      for (history::FrameReader each(report.frame.time, report.frame.bytes); each.next();)
        bySeries[each.series()].push_back(each.sample());
    }
    WriteRequest request;
    db_.read([&](history::Database& db) {
      for (auto& [id, slices] : bySeries) {
        const auto series = history::seriesWithId(db, id);
        if (!series) continue;
        Labels labels =
            labelsOf(store_.labels, *series, series->outside ? "outside" : nameOf(series->level), series->container);
        labels["cgroup"] = series->cgroup;
        addUse(request, std::move(labels), slices);
      }
    });
    return request;
  }

  /// The specs of one request all have the same time, so none of them is later than another.
  void send(const WriteRequest& specs) {
    if (const auto refusal = writer_.write(specs)) countAsRefused(specs, *refusal);
  }

  void countAsRefused(const WriteRequest& request, const std::string& why) {
    const auto present = std::chrono::steady_clock::now();
    if (!lastWarning_ || present - *lastWarning_ > kWarnOfRefusalsEvery) {
      lastWarning_ = present;
      log::warning("the remote store refused samples: {}", why);
    }
    db_.transact([&] {
      history::writeCounter(db_, Counter::RefusedSamples,
                            history::readCounter(db_, Counter::RefusedSamples) + request.samples());
    });
  }

  const Store& store_;
  history::Database& db_;
  Writer writer_;
  std::deque<Batch> batches_;  ///< What is left to send of the reports that were taken from the queue.
  Taken taken_;
  std::optional<std::chrono::steady_clock::time_point> lastWarning_;
};

}  // namespace

std::jthread forward(const Store& store, history::Database& db, Caches& caches) {
  const auto forwarder = std::make_shared<std::optional<Forwarder>>();
  const auto step = [&store, &db, &caches, forwarder](const std::stop_token& stop) -> Duration {
    try {
      if (!*forwarder) forwarder->emplace(store, db, stop);
      if (const Duration pause = (*forwarder)->requestedPause(); pause > 0s) return pause;
      const bool sentFrames = (*forwarder)->sendFrames();
      const bool sentSpecs = (*forwarder)->sendSpecs();
      caches.notices.clear("remote");
      return sentFrames || sentSpecs ? 0s : 1s;
    } catch (const Error& error) {
      const std::string text = fmt::format("history is waiting for {}: {}", store.write->origin.url(), error.what());
      caches.notices.set("remote", {notice::kRemoteWriteFailing, std::nullopt, text});
      throw;
    }
  };
  return runtime::startLoop({.activity = "history is waiting for " + store.write->origin.url()}, step);
}

}  // namespace allot::remote
