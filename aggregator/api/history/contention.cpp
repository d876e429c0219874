#include <cmath>

#include "aggregator/api/history/history_request.h"
#include "aggregator/api/history/routes.h"
#include "aggregator/api/service.h"
#include "aggregator/store/reader/stored_history.h"
#include "core/contention/slow.h"
#include "core/contention/unused.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

void writeSlowdown(json::Writer& out, const Slowdown& it) {
  out.fieldOrNull("container", it.container);
  out.field("cause", nameOf(it.cause));
  out.field("lostSeconds", it.isMeasured ? std::optional(inSeconds(it.lost)) : std::nullopt);
  out.field("share", it.isMeasured ? std::optional(inSeconds(it.lost) / inSeconds(it.measured)) : std::nullopt);
  out.field("first", it.first);
  out.field("last", it.last);
  out.key("neighbours").array([&] {
    for (const Neighbour& neighbour : it.neighbours) {
      out.object([&] {
        out.field("name", neighbour.name);
        out.field("share", neighbour.share);
        out.field("used", std::llround(neighbour.used));
        out.field("request", neighbour.request);
        out.field("aboveRequest", neighbour.isAboveRequest());
      });
    }
  });
  const Remedy remedy = remedyFor(it);
  out.field("advice", remedy.text);
  out.field("cpuAfter", remedy.cpu);
}

void noteWhatIsUnknown(SlowAnswer& answer, const std::vector<std::string>& unknown) {
  if (answer.measured == 0s) {
    answer.notices.push_back(
        {notice::kNothingRecorded, std::nullopt, "no agent has measured anything of that name in that time"});
  } else if (!unknown.empty()) {
    answer.notices.push_back({notice::kStallsUnknown, std::nullopt,
                              fmt::format("the time that it lost to {} is not known, which takes the pressure figures "
                                          "of cgroup v2 and an agent of 0.2.0 or later",
                                          join(unknown, ", "))});
  }
}

http::Response getSlow(const Call& call, const SubjectRequest& request) {
  const history::Question question = questionOf(request);
  if (question.pod.empty() && question.workload.empty() && question.cgroup.empty())
    refuse("give a pod, a workload or a cgroup");
  const auto slot = call.service.takeSlot();
  SlowAnswer answer;
  call.service.db.read([&](history::Database& db) { answer = explainSlowness(history::StoredHistory(db), question); });
  std::vector<std::string> unknown;
  unknown.reserve(answer.unknown.size());
  for (const Cause cause : answer.unknown) unknown.emplace_back(nameOf(cause));
  noteWhatIsUnknown(answer, unknown);
  const auto items = [&](json::Writer& out) {
    for (Slowdown& slowdown : answer.slowdowns) {
      if (call.caller.limited) slowdown.neighbours.clear();
      out.object([&] { writeSlowdown(out, slowdown); });
    }
  };
  return call.answer(items, answer.notices, [&](json::Writer& out) {
    out.field("measuredSeconds", inSeconds(answer.measured));
    out.field("unknownCauses", unknown);
  });
}

struct UnusedRequest : Request {
  using Request::Request;
  Selector selector = given.selector();
  std::string node = given.text("node");
  std::optional<Time> from = given.time("from");
  std::optional<Time> at = given.at();
};

http::Response getUnused(const Call& call, const UnusedRequest& request) {
  const auto slot = call.service.takeSlot();
  const Snapshot snapshot = call.snapshot(request.at);
  const Time from = request.from.value_or(snapshot.time - 24h * 7);
  std::vector<UnusedRequests> nodes;
  call.service.db.read([&](history::Database& db) {
    const history::StoredHistory stored(db);
    for (const auto& [name, node] : snapshot.nodes()) {
      if ((request.node.empty() || name == request.node) && matches(request.selector, node->labels))
        nodes.push_back(unusedOn(stored, snapshot, name, from, snapshot.time + 1ms));
    }
  });
  Amounts total;
  const auto items = [&](json::Writer& out) {
    for (const UnusedRequests& node : nodes) {
      out.object([&] {
        out.field("node", node.node);
        out.field("measuredSeconds", inSeconds(node.measured));
        out.key("resources").object([&] {
          for (const auto& entry : node.resources) {
            out.key(entry.first).object([&] {
              out.field("requested", entry.second.requested);
              out.field("peak", entry.second.peak);
              out.field("neverUsed", entry.second.neverUsed());
            });
            total[entry.first] += entry.second.neverUsed().value_or(Amount());
          }
        });
      });
    }
  };
  return call.answer(items, snapshot.notices, [&](json::Writer& out) { out.field("neverUsed", total); });
}

}  // namespace

Routes contentionRoutes() {
  const LimitedView view{.parameters = "namespace workload pod container from until at", .needsNamespace = true};
  return {{"GET", "/api/v1/slow", handledBy(getSlow), {Audience::Readers, {rights::kListPods}, view}},
          {"GET", "/api/v1/unused", handledBy(getUnused), {.audience = Audience::Readers}}};
}

}  // namespace allot::api
