#include "aggregator/api/sizing/advice_writer.h"

#include "aggregator/cluster/decode/sizing.h"
#include "aggregator/cluster/kinds/kinds.h"
#include "aggregator/controllers/sizing/patches.h"
#include "core/sizing/resized.h"

namespace allot::api {
namespace {

void writePatch(json::Writer& out, const SizingAdvice& advice, const PodSize& change) {
  if (change.empty()) return out.key("patch").null();
  const auto isSidecar = [&](const std::string& name) {
    return std::ranges::find(advice.containers, name, &Recommendation::container)->role == Role::Sidecar;
  };
  out.key("patch").raw(sizing::patchOf(pathToPodSpec(advice.subject.owner.kind), change, isSidecar));
}

void writeBackTest(json::Writer& out, const std::optional<BackTest>& backTest) {
  if (!backTest) return out.key("backTest").null();
  out.key("backTest").object([&] {
    out.field("heldOutSeconds", inSeconds(backTest->heldOut));
    out.field("cpuAboveRequest", backTest->cpuAboveRequest);
    out.field("memoryAboveRequest", backTest->memoryAboveRequest);
    out.field("memoryAboveLimit", backTest->memoryAboveLimit);
  });
}

void writeSizingFields(json::Writer& out, const Sizing& it, const Size& change) {
  const auto ofEstimate = [&](auto member) { return it.estimate ? std::optional(*it.estimate.*member) : std::nullopt; };
  out.field("request", it.current.request);
  out.field("limit", it.current.limit);
  out.field("recommendedRequest", it.recommended.request);
  out.field("recommendedLimit", it.recommended.limit);
  out.field("patchRequest", change.request);
  out.field("patchLimit", change.limit);
  out.field("p95", ofEstimate(&Estimate::p95));
  out.field("peak", ofEstimate(&Estimate::peak));
  out.field("lowerBound", it.estimate && it.estimate->lowerBound);
  out.field("freed", it.freed);
  out.field("why", ofEstimate(&Estimate::why));
}

std::string_view apiVersionOf(const std::string& kind) {
  const KindDefinition* definition = findKind(kind);
  return definition != nullptr ? definition->resource.apiVersion : kind == "Pod" ? "v1" : "";
}

}  // namespace

std::optional<Money> AdviceWriter::perMonth(const Amounts& freed) const {
  return rates_.empty() ? std::nullopt : std::optional(rates_.costOf(freed).scaled(kHoursPerMonth, 1));
}

std::optional<Money> AdviceWriter::savedPerMonth(const SizingAdvice& advice) const {
  Amounts freed;
  for (const Pod* pod : advice.subject.pods) {
    if (pod->node.empty() || advice.change.empty() || rates_.empty()) continue;
    const Pod after = resized(*pod, advice.change);
    for (const std::string_view resource : kSizedResources) {
      freed[std::string(resource)] +=
          amountIn(pod->effective->requests, resource) - amountIn(after.effective->requests, resource);
    }
  }
  return perMonth(freed);
}

std::vector<std::string> AdviceWriter::notesOf(const SizingAdvice& advice) const {
  std::vector<std::string> notes = advice.notes;
  if (advice.problem.empty()) return notes;
  notes.push_back(isLimited_ ? "the cluster may not take the whole change; ask somebody who may see all nodes"
                             : advice.problem);
  return notes;
}

void AdviceWriter::writeContainer(json::Writer& out, const SizingAdvice& advice, const Recommendation& it) const {
  const ContainerSize* change = lookup(advice.change, it.container);
  out.field("namespace", advice.subject.ns);
  out.field("kind", advice.subject.owner.kind);
  out.field("workload", advice.subject.owner.name);
  out.field("container", it.container);
  out.field("pods", it.pods);
  out.field("state", it.ready ? "ready" : "too-little-data");
  out.field("injected", it.injected);
  out.field("observedSeconds", inSeconds(it.observed));
  out.key("resources").object([&] {
    for (const std::string_view resource : kSizedResources) {
      const Sizing& sizing = it.of(resource);
      out.key(resource).object([&] {
        writeSizingFields(out, sizing, change == nullptr ? Size() : change->of(resource));
        out.field("savesPerMonth", sizing.freed ? perMonth({{std::string(resource), *sizing.freed}}) : std::nullopt);
      });
    }
  });
  std::vector<std::string> notes = it.notes;
  if (it.ready && !it.injected) std::ranges::move(notesOf(advice), std::back_inserter(notes));
  out.field("notes", notes);
  // Release 0.1.0 has no verdict here, so its callers must get only patches that work.
  const bool isSafe = change != nullptr && advice.verdict == Verdict::Yes;
  writePatch(out, advice, isSafe ? PodSize{{it.container, *change}} : PodSize());
  writeBackTest(out, it.backTest);
}

void AdviceWriter::writeWorkload(json::Writer& out, const SizingAdvice& advice) const {
  out.field("namespace", advice.subject.ns);
  out.fieldOrNull("apiVersion", apiVersionOf(advice.subject.owner.kind));
  out.field("kind", advice.subject.owner.kind);
  out.field("name", advice.subject.owner.name);
  out.fieldOrNull("verdict", advice.verdict ? nameOf(*advice.verdict) : "");
  writePatch(out, advice, advice.change);
  out.field("savesPerMonth", savedPerMonth(advice));
  out.field("notes", notesOf(advice));
}

}  // namespace allot::api
