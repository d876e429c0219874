#include "core/accounting/ledger.h"

namespace allot {
namespace {

std::optional<double> ratio(std::optional<Amount> part, std::optional<Amount> whole) {
  return part && whole > Amount() ? std::optional(*part / *whole) : std::nullopt;
}

Figures& entry(Ledger& ledger, std::string_view resource) {
  Figures* found = lookup(ledger, resource);
  return found != nullptr ? *found : ledger[std::string(resource)] = {.requested = Amount(), .limits = Amount()};
}

}  // namespace

std::optional<Amount> Figures::free() const {
  return allocatable && requested ? std::optional(*allocatable - *requested) : std::nullopt;
}
std::optional<double> Figures::overcommit() const { return ratio(limits, capacity); }
std::optional<double> Figures::overcommitOfAllocatable() const { return ratio(limits, allocatable); }

Ledger emptyLedger() {
  Ledger ledger;
  entry(ledger, kCpu);
  entry(ledger, kMemory);
  return ledger;
}

void addRequests(Ledger& ledger, const EffectiveRequests& demand) {
  for (const auto& [name, amount] : demand.requests) addKnown(entry(ledger, name).requested, {amount});
  for (const auto& [name, amount] : demand.limits) addKnown(entry(ledger, name).limits, {amount});
  for (const auto resource : {kCpu, kMemory}) {
    Figures& figures = entry(ledger, resource);
    for (const Container& container : demand.containers) {
      if (container.role != Role::Init && isUnbounded(demand, container, resource)) ++figures.unbounded;
    }
  }
}

void addUse(Ledger& ledger, const Usage& usage) {
  Figures &cpu = entry(ledger, kCpu), &memory = entry(ledger, kMemory);
  addKnown(cpu.used, amountOf(usage.cpu));
  addKnown(cpu.peak, amountOf(usage.cpuPeak));
  addKnown(memory.used, amountOf(usage.memory));
  addKnown(memory.peak, amountOf(usage.memoryPeak));
}

void addLedger(Ledger& total, const Ledger& part) {
  for (const auto& [name, figures] : part) {
    Figures& sum = total[name];
    for (const auto field : {&Figures::capacity, &Figures::allocatable, &Figures::requested, &Figures::limits,
                             &Figures::used, &Figures::peak}) {
      addKnown(sum.*field, figures.*field);
    }
    sum.unbounded += figures.unbounded;
  }
}

void finalizeLimits(Ledger& ledger) {
  for (auto& [name, figures] : ledger) {
    if (figures.limits == Amount() && (figures.unbounded > 0 || figures.requested > Amount())) figures.limits.reset();
  }
}

}  // namespace allot
