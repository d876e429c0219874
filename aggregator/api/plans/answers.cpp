#include "aggregator/api/plans/answers.h"

#include "aggregator/api/messages/cost_change.h"
#include "aggregator/api/messages/reasons.h"
#include "aggregator/api/messages/verdict.h"

namespace allot::api {
namespace {

using plans::Outage;

void writeStep(json::Writer& out, const Snapshot& snapshot, const plans::Step& step) {
  out.field("action", nameOf(step.action));
  out.field("node", step.node);
  out.fieldOrNull("pod", step.pod);
  out.fieldOrNull("to", step.to);
  if (step.action == plans::Step::Action::Add) {
    out.field("like", step.like);
    out.fieldOrNull("zone", step.zone);
  }
  if (step.wave) out.field("wave", step.wave);
  const size_t slash = step.pod.find('/');
  if (const Pod* pod = snapshot.pod(step.pod.substr(0, slash), step.pod.substr(slash + 1)))
    out.field("requests", pod->effective->requests);
}

void writeKeptNodes(json::Writer& out, const std::vector<plans::KeptNode>& nodes) {
  out.array([&] {
    for (const plans::KeptNode& node : nodes) {
      out.object([&] {
        out.field("node", node.name);
        writeBlockers(out.key("holds"), node.holds);
      });
    }
  });
}

void writeLowerBound(json::Writer& out, const plans::LowerBound& bound) {
  out.object([&] {
    out.field("nodes", bound.nodes);
    out.field("perHour", bound.perHour);
    out.field("evictions", bound.evictions);
    out.field("surge", bound.surge);
  });
}

void writeHarms(json::Writer& out, const std::vector<Outage::Harm>& harms) {
  out.array([&] {
    for (const Outage::Harm& harm : harms) {
      out.object([&] {
        out.field("object", harm.object.key());
        out.field("recovers", harm.recovers);
      });
    }
  });
}

void writeOutage(json::Writer& out, const Outage& outage) {
  out.field("name", outage.name);
  out.field("verdict", nameOf(outage.gaps.verdict(outage.isSurvived())));
  out.field("nodes", outage.nodes);
  out.field("pods", outage.pods);
  out.key("pending").array([&] {
    for (const Outage::LostPod& lost : outage.pending) {
      out.object([&] {
        out.field("pod", lost.pod->key());
        writeReasons(out, lost.reasons);
      });
    }
  });
  out.key("notReplaced").array([&] {
    for (const Pod* pod : outage.notReplaced) out.value(pod->key());
  });
  writeHarms(out.key("workloadsDown"), outage.workloadsDown);
  writeHarms(out.key("budgetsBroken"), outage.budgetsBroken);
  const ByName<int64_t> byTemplate = outage.nodesNeeded.value_or(ByName<int64_t>());
  int64_t needed = 0;
  for (const auto& entry : byTemplate) needed += entry.second;
  out.field("nodesNeeded", outage.nodesNeeded ? std::optional(needed) : std::nullopt);
  out.field("nodesNeededByTemplate", byTemplate);
  writeCostChange(out, outage.costOfNodesNeeded);
}

}  // namespace

http::Response answerSteps(const Call& call, const Snapshot& snapshot, std::string_view kind, plans::StepPlan plan,
                           Notices notices) {
  plan.gaps.noteInput(notices);
  plan.gaps.addTo(notices);
  const auto appendStep = [&](size_t position, std::string& text) {
    text += json::objectText([&](json::Writer& out) { writeStep(out, snapshot, plan.steps[position]); });
  };
  return call.longAnswer(plan.steps.size(), appendStep, std::move(notices), [&](json::Writer& out) {
    out.field("kind", kind);
    writeVerdictFields(out, plan.gaps, plan.works);
    writeBlockers(out.key("blockers"), plan.blockers);
    writeKeptNodes(out.key("kept"), plan.kept);
    out.field("starts", plan.starts);
    out.field("uncordon", plan.uncordon);
    out.field("surge", plan.surge);
    out.field("trials", plan.trials);
    writeLowerBound(out.key("lowerBound"), plan.lowerBound);
    writeCostChange(out, plan.costChange);
  });
}

http::Response answerOutages(const Call& call, std::vector<Outage> outages, Notices notices) {
  for (Outage& outage : outages) outage.gaps.noteInput(notices);
  // One certain no makes the whole answer a certain no.
  const auto certainNo =
      std::ranges::find_if(outages, [](const Outage& it) { return it.gaps.verdict(it.isSurvived()) == Verdict::No; });
  Gaps gaps;
  for (const Outage& outage : outages) gaps.merge(outage.gaps);
  gaps.addTo(notices);
  const auto appendOutage = [&](size_t position, std::string& text) {
    text += json::objectText([&](json::Writer& out) { writeOutage(out, outages[position]); });
  };
  return call.longAnswer(outages.size(), appendOutage, std::move(notices), [&](json::Writer& out) {
    out.field("kind", "outage");
    writeVerdictFields(out, certainNo == outages.end() ? gaps : certainNo->gaps,
                       std::ranges::all_of(outages, &Outage::isSurvived));
  });
}

}  // namespace allot::api
