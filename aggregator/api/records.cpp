#include "aggregator/api/records.h"

namespace allot::api {

void writeDecision(json::Writer& out, const history::PodDecision& decision) {
  out.object([&] {
    out.field("time", decision.time);
    out.field("action", decision.action);
    out.field("namespace", decision.ns);
    out.field("pod", decision.pod);
    out.field("podCreated", decision.created);
    out.fieldOrNull("policy", decision.policy);
    out.fieldOrNull("subset", decision.subset);
    out.fieldOrNull("node", decision.node);
    out.field("message", decision.message);
    out.field("reasons", countsByText(decision.reasons));
  });
}

void writeEpisode(json::Writer& out, const history::Episode& episode) {
  const Finding& finding = episode.finding;
  out.object([&] {
    out.field("type", finding.type);
    out.field("severity", nameOf(finding.severity));
    out.field("object", finding.subject.object);
    out.fieldOrNull("node", finding.subject.node);
    out.fieldOrNull("namespace", finding.subject.ns);
    out.fieldOrNull("container", finding.subject.container);
    out.field("message", finding.message);
    out.field("advice", finding.advice);
    out.key("evidence").object([&] {
      for (const auto& entry : finding.evidence)
        std::visit([&](const auto& fact) { out.field(entry.first, fact); }, entry.second);
    });
    out.field("opened", episode.opened);
    out.field("closed", episode.closed);
  });
}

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

void writeFiring(json::Writer& out, const history::FiringRecord& firing) {
  out.object([&] {
    writeFiringFields(out, firing);
    out.field("result", firing.result);
    out.field("message", firing.message);
    out.field("recorded", firing.recorded);
  });
}

}  // namespace allot::api
