#include "core/admission/quantities.h"

#include <fmt/core.h>

namespace allot {
namespace {

std::string decimalText(int64_t value) {
  constexpr std::string_view kPrefixes = "kMGTPE";
  size_t steps = 0;
  for (; value != 0 && value % 1000 == 0; ++steps) value /= 1000;
  return steps == 0 ? std::to_string(value) : fmt::format("{}{}", value, kPrefixes[steps - 1]);
}

}  // namespace

int64_t thousandthsOf(Quantity quantity) { return quantity.amount(kCpu).value; }

Quantity quantityOf(std::string_view resource, Amount amount) {
  return Quantity::parse(fmt::format("{}{}", std::max<int64_t>(amount.value, 0), resource == kCpu ? "m" : ""));
}

Quantities quantitiesOf(const Amounts& amounts) {
  Quantities quantities;
  for (const auto& [resource, amount] : amounts) quantities.emplace(resource, quantityOf(resource, amount));
  return quantities;
}

bool isInBytes(std::string_view resource) {
  return resource == kMemory || resource == "storage" || resource == "ephemeral-storage" ||
         resource.starts_with("hugepages-");
}

std::string canonicalText(std::string_view resource, Quantity quantity) {
  if (!quantity.isWhole()) return fmt::format("{}m", thousandthsOf(quantity));
  const Amount whole = quantity.amount("");
  std::string decimal = decimalText(whole.value);
  if (!isInBytes(resource)) return decimal;
  // The API server keeps the kind of suffix that was written, which is nearly always the one that is shorter.
  std::string binary = formatQuantity(whole);
  return binary.size() <= decimal.size() ? binary : decimal;
}

PodResourceSpec::ContainerSpec containerSpecOf(const Container& container) {
  return {container.name,  container.role, {quantitiesOf(container.requests), quantitiesOf(container.limits)},
          container.image, std::nullopt,   container.restartsOnResize};
}

PodResourceSpec resourceSpecOf(const EffectiveRequests& effective) {
  PodResourceSpec spec{.pod = {.limits = quantitiesOf(effective.podLimits)}};
  for (const Container& container : effective.containers) spec.containers.push_back(containerSpecOf(container));
  // What the pod takes beyond its containers is either its own request or its overhead.
  const Amounts ofContainers = effectiveRequestsOf(spec).requests;
  for (const auto& [resource, total] : effective.requests) {
    const Amount rest = total - amountIn(ofContainers, resource);
    if (effective.hasPodResources && (resource == kCpu || resource == kMemory)) {
      spec.pod.requests.emplace(resource, quantityOf(resource, total));
    } else if (rest > Amount()) {
      spec.overhead.emplace(resource, quantityOf(resource, rest));
    }
  }
  return spec;
}

}  // namespace allot
