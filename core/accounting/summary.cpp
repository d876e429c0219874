#include "core/accounting/summary.h"

namespace allot {
namespace {

std::optional<double> ratio(std::optional<Amount> part, std::optional<Amount> whole) {
  if (!part || !whole || *whole <= Amount()) return std::nullopt;
  return *part / *whole;
}

}  // namespace

std::optional<Amount> Figures::free() const {
  return allocatable && requested ? std::optional(*allocatable - *requested) : std::nullopt;
}
std::optional<double> Figures::overcommit() const { return ratio(limits, capacity); }
std::optional<double> Figures::overcommitOfAllocatable() const { return ratio(limits, allocatable); }

Figures& figuresOf(ResourceSummary& summary, std::string_view resource) {
  if (Figures* known = lookup(summary, resource)) return *known;
  return summary.emplace(resource, Figures{.requested = Amount(), .limits = Amount()}).first->second;
}

ResourceSummary emptySummary() {
  ResourceSummary summary;
  figuresOf(summary, kCpu);
  figuresOf(summary, kMemory);
  return summary;
}

void addRequests(ResourceSummary& summary, const EffectiveRequests& pod) {
  for (const auto& [name, amount] : pod.requests) addKnown(figuresOf(summary, name).requested, {amount});
  for (const auto& [name, amount] : pod.limits) addKnown(figuresOf(summary, name).limits, {amount});
  for (const auto resource : {kCpu, kMemory}) {
    Figures& figures = figuresOf(summary, resource);
    for (const Container& container : pod.containers) {
      if (container.role != Role::Init && isUnbounded(pod, container, resource)) ++figures.unbounded;
    }
  }
}

void addUsage(ResourceSummary& summary, const Usage& usage) {
  Figures& cpu = figuresOf(summary, kCpu);
  Figures& memory = figuresOf(summary, kMemory);
  addKnown(cpu.used, amountOf(usage.cpu));
  addKnown(cpu.peak, amountOf(usage.cpuPeak));
  addKnown(memory.used, amountOf(usage.memory));
  addKnown(memory.peak, amountOf(usage.memoryPeak));
}

void addSummary(ResourceSummary& total, const ResourceSummary& part) {
  for (const auto& [name, figures] : part) {
    Figures& sum = total[name];
    for (const auto field : {&Figures::capacity, &Figures::allocatable, &Figures::requested, &Figures::limits,
                             &Figures::used, &Figures::peak}) {
      addKnown(sum.*field, figures.*field);
    }
    sum.unbounded += figures.unbounded;
  }
}

void finalizeLimits(ResourceSummary& summary) {
  for (auto& [name, figures] : summary) {
    const bool inUse = figures.unbounded > 0 || figures.requested > Amount();
    if (inUse && figures.limits == Amount()) figures.limits.reset();
  }
}

}  // namespace allot
