#include "core/sizing/bounds.h"

#include <fmt/core.h>

#include "core/admission/quantities.h"
#include "core/model/kinds/admission.h"
#include "core/sizing/estimate.h"

namespace allot {

void SizeBounds::raiseMin(const Bound& bound) {
  if (!min || bound.amount > min->amount) min = bound;
}

void SizeBounds::lowerMaxRequest(const Bound& bound) {
  if (!maxRequest || bound.amount < maxRequest->amount) maxRequest = bound;
}

void SizeBounds::lowerMax(const Bound& bound) {
  lowerMaxRequest(bound);
  if (!maxLimit || bound.amount < maxLimit->amount) maxLimit = bound;
}

Size SizeBounds::hold(std::string_view resource, Size size, std::vector<std::string>& notes) const {
  const auto note = [&](const Bound& bound, std::string_view direction) {
    std::string text =
        fmt::format("{} holds its {} {} to {}", bound.setBy, resource, direction, display(resource, bound.amount));
    if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
  };
  const auto keepWithin = [&](std::optional<Amount>& figure, const std::optional<Bound>& max) {
    if (figure && min && *figure < min->amount) {
      figure = min->amount;
      note(*min, "up");
    }
    if (figure && max && *figure > max->amount) {
      figure = max->amount;
      note(*max, "down");
    }
  };
  keepWithin(size.limit, maxLimit);
  keepWithin(size.request, maxRequest);
  if (!size.request || !size.limit || !maxRatio || *size.limit / *size.request <= *maxRatio) return size;
  // The API server's rounding may refuse a ratio that is exactly at the bound.
  size.request = std::min(roundedUp(resource, approximately(*size.limit) / *maxRatio * 1.001), *size.limit);
  notes.push_back(fmt::format("a LimitRange allows a {} limit of only {:g} times the request, which is raised for that",
                              resource, *maxRatio));
  return size;
}

SizeBounds boundsIn(const Snapshot& snapshot, std::string_view ns, std::string_view resource) {
  SizeBounds bounds;
  for (const LimitRange& range : snapshot.all<LimitRange>().seenSoFar().inNamespace(ns)) {
    const auto boundOf = [&](const Quantity* quantity) {
      return SizeBounds::Bound{quantity->amount(resource), "the LimitRange " + range.meta.name};
    };
    for (const LimitRange::Bounds& each : range.perContainer) {
      if (const Quantity* min = lookup(each.min, resource)) bounds.raiseMin(boundOf(min));
      if (const Quantity* max = lookup(each.max, resource)) bounds.lowerMax(boundOf(max));
      if (const Quantity* ratio = lookup(each.maxLimitRequestRatio, resource)) {
        const double most = static_cast<double>(thousandthsOf(*ratio)) / 1000;
        bounds.maxRatio = std::min(bounds.maxRatio.value_or(most), most);
      }
    }
    for (const LimitRange::Bounds& each : range.perPod) {
      if (const Quantity* max = lookup(each.max, resource)) bounds.lowerMax(boundOf(max));
    }
  }
  return bounds;
}

Amounts largestNodeOf(const Snapshot& snapshot) {
  Amounts largest;
  for (const auto& entry : snapshot.nodes()) {
    for (const std::string_view resource : kSizedResources) {
      Amount& most = largest[std::string(resource)];
      most = std::max(most, amountIn(entry.second->allocatable, resource));
    }
  }
  return largest;
}

}  // namespace allot
