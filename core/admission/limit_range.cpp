#include "core/admission/limit_range.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/admission/quantities.h"

namespace allot {
namespace {

/// One resource of a container or a pod. A value that is not stated is null.
struct Bounded {
  std::string_view type;  ///< "Container" or "Pod".
  std::string_view resource;
  const Quantity* request;
  const Quantity* limit;

  std::string text(Quantity quantity) const { return canonicalText(resource, quantity); }
};

// Each of these three returns the API server's message, or nothing where the bound holds.

std::string checkMin(const Bounded& it, Quantity min) {
  const std::string rule = fmt::format("minimum {} usage per {} is {}", it.resource, it.type, it.text(min));
  if (it.request == nullptr) return rule + ".  No request is specified";
  if (*it.request < min) return rule + ", but request is " + it.text(*it.request);
  if (it.limit != nullptr && *it.limit < min) return rule + ", but limit is " + it.text(*it.limit);
  return {};
}

std::string checkMax(const Bounded& it, Quantity max) {
  const std::string rule = fmt::format("maximum {} usage per {} is {}", it.resource, it.type, it.text(max));
  if (it.limit == nullptr) return rule + ".  No limit is specified";
  if (max < *it.limit) return rule + ", but limit is " + it.text(*it.limit);
  if (it.request != nullptr && max < *it.request) return rule + ", but request is " + it.text(*it.request);
  return {};
}

std::string checkRatio(const Bounded& it, Quantity maxRatio) {
  const std::string rule =
      fmt::format("{} max limit to request ratio per {} is {}", it.resource, it.type, canonicalText("", maxRatio));
  if (it.request == nullptr || it.request->isZero()) return rule + ", but no request is specified or request is 0";
  if (it.limit == nullptr || it.limit->isZero()) return rule + ", but no limit is specified or limit is 0";
  // The API server does this in floating point, and its rounding decides a ratio that is exactly at the bound.
  const double ratio = static_cast<double>(thousandthsOf(*it.limit)) / static_cast<double>(thousandthsOf(*it.request));
  if (ratio * 1000 <= static_cast<double>(thousandthsOf(maxRatio))) return {};
  return fmt::format("{}, but provided ratio is {:f}", rule, ratio);
}

void checkBounds(const LimitRange& range, const LimitRange::Bounds& bounds, std::string_view type,
                 const Requirements& stated, std::vector<Reason>& refusals) {
  const auto checkEach = [&](const Quantities& ofResources, std::string (*check)(const Bounded&, Quantity)) {
    for (const auto& [resource, bound] : ofResources) {
      const Bounded bounded{type, resource, lookup(stated.requests, resource), lookup(stated.limits, resource)};
      Reason refusal(reason::kLimitRange, range.meta.name, check(bounded, bound));
      if (!refusal.text.empty() && std::ranges::count(refusals, refusal) == 0) refusals.push_back(std::move(refusal));
    }
  };
  checkEach(bounds.min, checkMin);
  checkEach(bounds.max, checkMax);
  checkEach(bounds.maxLimitRequestRatio, checkRatio);
}

/// A LimitRange doesn't count the overhead.
Requirements totalWithoutOverhead(PodResourceSpec spec) {
  spec.overhead.clear();
  const EffectiveRequests total = effectiveRequestsOf(spec);
  return {quantitiesOf(total.requests), quantitiesOf(total.limits)};
}

}  // namespace

Requirements defaultsOf(const Objects<LimitRange>& ranges) {
  Requirements defaults;
  for (const LimitRange& range : ranges) {
    defaults.requests.insert(range.defaults.requests.begin(), range.defaults.requests.end());
    defaults.limits.insert(range.defaults.limits.begin(), range.defaults.limits.end());
  }
  return defaults;
}

void checkLimitRanges(const Objects<LimitRange>& ranges, const PodResourceSpec& spec, std::vector<Reason>& refusals) {
  for (const LimitRange& range : ranges) {
    for (const LimitRange::Bounds& bounds : range.perContainer) {
      for (const auto& container : spec.containers)
        checkBounds(range, bounds, "Container", container.resources, refusals);
    }
    for (const LimitRange::Bounds& bounds : range.perPod)
      checkBounds(range, bounds, "Pod", totalWithoutOverhead(spec), refusals);
  }
}

std::optional<Reason> brokenClaimBound(const Objects<LimitRange>& ranges, Amount storage) {
  constexpr std::string_view kStorage = "storage";
  const Quantity request = quantityOf(kStorage, storage);
  for (const LimitRange& range : ranges) {
    const auto refusal = [&](std::string_view which, Quantity bound) {
      return Reason(reason::kLimitRange, range.meta.name,
                    fmt::format("{} storage usage per PersistentVolumeClaim is {}, but request is {}", which,
                                canonicalText(kStorage, bound), canonicalText(kStorage, request)));
    };
    for (const LimitRange::Bounds& bounds : range.perClaim) {
      const Quantity* min = lookup(bounds.min, kStorage);
      const Quantity* max = lookup(bounds.max, kStorage);
      if (min != nullptr && request < *min) return refusal("minimum", *min);
      if (max != nullptr && *max < request) return refusal("maximum", *max);
    }
  }
  return std::nullopt;
}

}  // namespace allot
