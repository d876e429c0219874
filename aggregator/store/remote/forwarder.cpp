#include "aggregator/store/remote/forwarder.h"

#include "aggregator/runtime/loop/loop.h"
#include "aggregator/store/records/allocations.h"
#include "aggregator/store/records/runs.h"
#include "aggregator/store/remote/write_request.h"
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

class Forwarder {
 public:
  Forwarder(const Store& store, history::Database& db, const std::stop_token& stop)
      : store_(store), db_(db), endpoint_(originOf(*store.write), store.credentials, stop) {}

  /// Returns whether there was anything to send.
  bool sendFrames() {
    WriteRequest request;
    std::optional<int64_t> last;
    db_.read([&](history::Database& db) {
      std::map<int64_t, std::vector<history::Slice>> bySeries;
      for (const history::QueuedFrame& frame : history::queuedFrames(db, kBytesOfFrames)) {
        for (history::FrameReader each(frame.time, frame.bytes); each.next();)
          bySeries[each.series()].push_back(each.sample());
        last = frame.id;
      }
      for (auto& [id, slices] : bySeries) {
        const auto series = history::seriesWithId(db, id);
        if (!series) continue;
        Labels labels =
            labelsOf(store_.labels, *series, series->outside ? "outside" : nameOf(series->level), series->container);
        labels["cgroup"] = series->cgroup;
        addUse(request, std::move(labels), slices);
      }
    });
    if (!last) return false;
    send(request);
    db_.transact([&] { history::dequeueUpTo(db_, *last); });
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
  static http::Origin originOf(http::Origin url) {
    url.prefix.clear();
    return url;
  }

  void send(const WriteRequest& request) {
    if (request.samples() == 0) return;
    http::Request post{"POST",
                       store_.write->prefix.empty() ? "/" : store_.write->prefix,
                       {{"content-type", "application/x-protobuf"},
                        {"content-encoding", "snappy"},
                        {"x-prometheus-remote-write-version", "0.1.0"}},
                       request.body()};
    const http::Response response = endpoint_.prepare(post).send(post);
    if (response.ok()) return;
    // A store answers 400 to samples that it will never take; VictoriaMetrics does so to a wrong path too.
    if (response.status != 400 || contains(response.body, "unsupported path"))
      fail(Fault::Unreachable, "it answers {}: {}", response.status, quote(trim(response.body)));
    if (!std::exchange(warned_, true)) log::warning("the remote store refused samples: {}", quote(trim(response.body)));
    db_.transact([&] {
      history::writeCounter(db_, Counter::RefusedSamples,
                            history::readCounter(db_, Counter::RefusedSamples) + request.samples());
    });
  }

  const Store& store_;
  history::Database& db_;
  Endpoint endpoint_;
  bool warned_ = false;
};

}  // namespace

std::jthread forward(const Store& store, history::Database& db, Caches& caches) {
  const auto forwarder = std::make_shared<std::optional<Forwarder>>();
  const auto step = [&store, &db, &caches, forwarder](const std::stop_token& stop) -> Duration {
    try {
      if (!*forwarder) forwarder->emplace(store, db, stop);
      const bool sentFrames = (*forwarder)->sendFrames();
      const bool sentSpecs = (*forwarder)->sendSpecs();
      caches.notices.clear("remote");
      return sentFrames || sentSpecs ? 0s : 1s;
    } catch (const Error& error) {
      const std::string text = fmt::format("history is waiting for {}: {}", store.write->url(), error.what());
      caches.notices.set("remote", {notice::kRemoteWriteFailing, std::nullopt, text});
      throw;
    }
  };
  return runtime::startLoop({.activity = "history is waiting for " + store.write->url()}, step);
}

}  // namespace allot::remote
