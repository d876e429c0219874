// What the controllers did: their placement decisions, the firings of schedules, and resizes.

#include "aggregator/api/scheduling/records.h"

#include "aggregator/api/messages/reasons.h"
#include "aggregator/api/scheduling/routes.h"
#include "aggregator/api/service.h"
#include "aggregator/cluster/decode/sizing.h"
#include "aggregator/store/records/decisions.h"
#include "aggregator/store/records/resizes.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

constexpr int64_t kUsualLimit = 1000;
constexpr int64_t kMaxLimit = 100'000;

struct RecordsRequest : Request {
  using Request::Request;
  std::string ns = given.text("namespace");
  Time from = given.time("from").value_or(Time::min());
  Time until = given.until().value_or(Time::max());
  int64_t limit = given.count("limit", 1, kMaxLimit).value_or(kUsualLimit);
  std::optional<Time> at = given.at();
};

struct DecisionsRequest : RecordsRequest {
  using RecordsRequest::RecordsRequest;
  std::string pod = given.text("pod");
  std::string policy = given.text("policy");
};

struct FiringsRequest : RecordsRequest {
  using RecordsRequest::RecordsRequest;
  std::string name = given.text("name");
};

struct ResizesRequest : RecordsRequest {
  using RecordsRequest::RecordsRequest;
  std::string pod = given.text("pod");
  std::string workload = given.text("workload");
};

void writeRecord(json::Writer& out, const history::StoredResize& resize) {
  const ResizeRecord& record = resize.record;
  out.field("time", record.time);
  out.field("action", nameOf(record.action));
  out.field("namespace", resize.ns);
  out.field("pod", resize.pod);
  out.field("workload", SizingPolicy::keyOf(resize.workload));
  out.fieldOrNull("node", resize.node);
  out.field("policy", record.policy);
  out.field("before", record.before);
  out.field("after", record.wanted);
  out.field("change", describeChange(record.before, record.wanted));
  out.field("evidence", record.evidence);
}

void writeRecord(json::Writer& out, const history::PodDecision& decision) {
  out.field("time", decision.time);
  out.field("action", decision.action);
  out.field("namespace", decision.ns);
  out.field("pod", decision.pod);
  out.field("podCreated", decision.created);
  out.fieldOrNull("policy", decision.policy);
  out.fieldOrNull("subset", decision.subset);
  out.fieldOrNull("node", decision.node);
  out.field("message", decision.message);
  writeReasons(out, decision.reasons);
}

void writeRecord(json::Writer& out, const history::FiringRecord& firing) {
  writeFiringFields(out, firing);
  out.field("result", firing.result);
  out.field("message", firing.message);
  out.field("recorded", firing.recorded);
}

/// `records` are oldest first. Callers read one more than `limit`, which shows whether older ones are left out.
template <class Record>
http::Response answerNewest(const Call& call, std::vector<Record> records, int64_t limit) {
  Notices notices;
  if (std::ssize(records) > limit) {
    records.erase(records.begin());
    notices.push_back({notice::kTruncated, std::nullopt, fmt::format("these are only the newest {}", limit)});
  }
  const auto items = [&](json::Writer& out) {
    for (const Record& record : records) out.object([&] { writeRecord(out, record); });
  };
  return call.answer(items, std::move(notices));
}

http::Response getDecisions(const Call& call, const DecisionsRequest& request) {
  const history::DecisionFilter filter{request.ns, request.pod, request.policy, request.from, request.until};
  std::vector<history::PodDecision> decisions;
  call.service.db.read(
      [&](history::Database& db) { decisions = history::readDecisions(db, filter, request.limit + 1); });
  return answerNewest(call, std::move(decisions), request.limit);
}

http::Response getFirings(const Call& call, const FiringsRequest& request) {
  const history::FiringFilter filter{request.ns, request.name, request.from, request.until};
  std::vector<history::FiringRecord> firings;
  call.service.db.read([&](history::Database& db) { firings = history::readFirings(db, filter, request.limit + 1); });
  return answerNewest(call, std::move(firings), request.limit);
}

http::Response getResizes(const Call& call, const ResizesRequest& request) {
  const history::ResizeFilter filter{request.ns, request.pod, request.workload, request.from, request.until};
  std::vector<history::StoredResize> resizes;
  call.service.db.read([&](history::Database& db) { resizes = history::readResizes(db, filter, request.limit + 1); });
  return answerNewest(call, std::move(resizes), request.limit);
}

}  // namespace

void writeFiringFields(json::Writer& out, const history::FiringRecord& firing) {
  out.field("time", firing.time);
  out.field("localTime", firing.localTime);
  out.field("timeZone", firing.timeZone);
  out.field("namespace", firing.ns);
  out.field("name", firing.name);
  out.field("job", firing.job);
  out.field("target", firing.targetKind + "/" + firing.targetName);
  out.field("targetSize", firing.targetSize);
  out.field("skipped", firing.skipped);
  out.fieldOrNull("reason", firing.reason);
  out.field("replicasBefore", firing.replicasBefore);
  out.field("replicas", firing.after.replicas);
  if (const auto& hpa = firing.after.hpa) {
    out.field("hpa", ByName<int64_t>{{"min", hpa->min}, {"max", hpa->max}});
  } else {
    out.key("hpa").null();
  }
}

Routes recordRoutes() {
  const Access toSeeDecisions{.audience = Audience::Readers,
                              .rights = {rights::kListPods, rights::kListEvents},
                              .limitedView = LimitedView{"namespace from until limit at pod policy"}};
  const Access toSeeFirings{.audience = Audience::Readers,
                            .rights = {rights::toList(rights::kSchedules, Right::Scope::Namespace)},
                            .limitedView = LimitedView{"namespace from until limit at name"}};
  const Access toSeeResizes{.audience = Audience::Readers,
                            .rights = {rights::kListPods},
                            .limitedView = LimitedView{"namespace from until limit at pod workload"}};
  return {
      {"GET", "/api/v1/resizes", handledBy(getResizes), toSeeResizes},
      {"GET", "/api/v1/decisions", handledBy(getDecisions), toSeeDecisions},
      {"GET", "/api/v1/firings", handledBy(getFirings), toSeeFirings},
  };
}

}  // namespace allot::api
