#include "core/model/sizes.h"

#include <fmt/core.h>

namespace allot {

ContainerSize sizeOf(const Container& container) {
  const auto ifSet = [](Amount amount) { return amount > Amount() ? std::optional(amount) : std::nullopt; };
  ContainerSize size;
  for (const std::string_view resource : kSizedResources)
    size.of(resource) = {ifSet(amountIn(container.requests, resource)), ifSet(amountIn(container.limits, resource))};
  return size;
}

PodSize sizeOf(const EffectiveRequests& pod) {
  PodSize size;
  for (const Container& container : pod.containers) {
    if (container.role != Role::Init) size[container.name] = sizeOf(container);
  }
  return size;
}

PodSize atLeast(PodSize size, const PodSize& other) {
  return combined(std::move(size), other, [](Amount a, Amount b) { return std::max(a, b); });
}

PodSize atMost(PodSize size, const PodSize& other) {
  return combined(std::move(size), other, [](Amount a, Amount b) { return std::min(a, b); });
}

std::string describeChange(const PodSize& before, const PodSize& after) {
  std::vector<std::string> containers;
  for (const auto& [name, size] : after) {
    const ContainerSize* old = lookup(before, name);
    if (old == nullptr) continue;
    std::vector<std::string> changes;
    for (const std::string_view resource : kSizedResources) {
      const auto add = [&](std::string_view figure, std::optional<Amount> from, std::optional<Amount> to) {
        if (!from || !to || from == to) return;
        changes.push_back(
            fmt::format("{} {} {} -> {}", resource, figure, display(resource, *from), display(resource, *to)));
      };
      add("request", old->of(resource).request, size.of(resource).request);
      add("limit", old->of(resource).limit, size.of(resource).limit);
    }
    if (!changes.empty()) containers.push_back(name + ": " + join(changes, ", "));
  }
  return join(containers, "; ");
}

std::string_view nameOf(ResizeRecord::Action action) { return ResizeRecord::kActions.at(static_cast<size_t>(action)); }

}  // namespace allot
