#include "core/accounting/summary.h"

namespace allot {
namespace {

std::optional<double> ratio(std::optional<Amount> part, std::optional<Amount> whole) {
  return part && whole > Amount() ? std::optional(*part / *whole) : std::nullopt;
}

Figures& entry(ResourceSummary& summary, std::string_view resource) {
  Figures* found = lookup(summary, resource);
  return found != nullptr ? *found : summary[std::string(resource)] = {.requested = Amount(), .limits = Amount()};
}

}  // namespace

std::optional<Amount> Figures::free() const {
  return allocatable && requested ? std::optional(*allocatable - *requested) : std::nullopt;
}
std::optional<double> Figures::overcommit() const { return ratio(limits, capacity); }
std::optional<double> Figures::overcommitOfAllocatable() const { return ratio(limits, allocatable); }

ResourceSummary emptySummary() {
  ResourceSummary summary;
  entry(summary, kCpu);
  entry(summary, kMemory);
  return summary;
}

void addRequests(ResourceSummary& summary, const EffectiveRequests& demand) {
  for (const auto& [name, amount] : demand.requests) addKnown(entry(summary, name).requested, {amount});
  for (const auto& [name, amount] : demand.limits) addKnown(entry(summary, name).limits, {amount});
  for (const auto resource : {kCpu, kMemory}) {
    Figures& figures = entry(summary, resource);
    for (const Container& container : demand.containers) {
      if (container.role != Role::Init && isUnbounded(demand, container, resource)) ++figures.unbounded;
    }
  }
}

void addUsage(ResourceSummary& summary, const Usage& usage) {
  Figures &cpu = entry(summary, kCpu), &memory = entry(summary, kMemory);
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
    if (figures.limits == Amount() && (figures.unbounded > 0 || figures.requested > Amount())) figures.limits.reset();
  }
}

}  // namespace allot
