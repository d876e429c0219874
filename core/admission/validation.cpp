#include "core/admission/validation.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/admission/quantities.h"
#include "shared/base/error.h"
#include "shared/model/extended.h"

namespace allot {
namespace {

constexpr std::string_view kHugePagesPrefix = "hugepages-";

bool isHugePages(std::string_view resource) { return resource.starts_with(kHugePagesPrefix); }
bool isNativeResource(std::string_view resource) {
  return !contains(resource, "/") || contains(resource, "kubernetes.io/");
}
bool mayOvercommit(std::string_view resource) { return isNativeResource(resource) && !isHugePages(resource); }

bool isWholePages(std::string_view resource, Quantity quantity) {
  try {
    const Quantity page = Quantity::parse(resource.substr(kHugePagesPrefix.size()));
    return page.isWhole() && !page.isZero() && quantity.amount(resource).value % page.amount(resource).value == 0;
  } catch (const Error&) {
    return false;
  }
}

/// Collects errors in the form that the API server gives them: "FIELD: TYPE: DETAIL".
class FieldErrors {
 public:
  explicit FieldErrors(std::vector<Reason>& refusals) : refusals_(refusals) {}

  void add(std::string_view field, std::string_view resource, std::string_view problem) {
    refusals_.emplace_back(reason::kInvalidPod, std::string(resource), fmt::format("{}: {}", field, problem));
  }
  void addInvalid(std::string_view field, std::string_view resource, Quantity value, std::string_view rule) {
    add(field, resource, fmt::format("Invalid value: \"{}\": {}", canonicalText(resource, value), rule));
  }

 private:
  std::vector<Reason>& refusals_;
};

void validateQuantities(const Quantities& quantities, const std::string& path, FieldErrors& errors) {
  for (const auto& [resource, quantity] : quantities) {
    if (mayOvercommit(resource)) continue;
    const std::string field = fmt::format("{}[{}]", path, resource);
    if (isHugePages(resource)) {
      if (isWholePages(resource, quantity)) continue;
      errors.addInvalid(
          field, resource, quantity,
          fmt::format("{} is not positive integer multiple of {}", canonicalText(resource, quantity), resource));
    } else if (!isExtendedResource(resource)) {
      errors.add(field, resource,
                 fmt::format("Invalid value: \"{}\": doesn't follow extended resource name standard", resource));
    } else if (!quantity.isWhole()) {
      errors.addInvalid(field, resource, quantity, "must be an integer");
    }
  }
}

bool namesAny(const Requirements& resources, bool (*test)(std::string_view)) {
  const auto passes = [&](const auto& entry) { return test(entry.first); };
  return std::ranges::any_of(resources.requests, passes) || std::ranges::any_of(resources.limits, passes);
}
bool isCpuOrMemory(std::string_view resource) { return resource == kCpu || resource == kMemory; }

void validateRequirements(const Requirements& resources, const std::string& path, FieldErrors& errors) {
  validateQuantities(resources.limits, path + ".limits", errors);
  validateQuantities(resources.requests, path + ".requests", errors);
  for (const auto& [resource, request] : resources.requests) {
    const Quantity* limit = lookup(resources.limits, resource);
    if (limit == nullptr) {
      if (mayOvercommit(resource)) continue;
      errors.add(path + ".limits", resource, "Required value: Limit must be set for non overcommitable resources");
    } else if (mayOvercommit(resource) ? *limit < request : *limit != request) {
      errors.addInvalid(path + ".requests", resource, request,
                        fmt::format("must be {}equal to {} limit of {}", mayOvercommit(resource) ? "less than or " : "",
                                    resource, canonicalText(resource, *limit)));
    }
  }
  if (namesAny(resources, isHugePages) && !namesAny(resources, isCpuOrMemory))
    errors.add(path, "", "Forbidden: HugePages require cpu or memory");
}

void validateContainers(const PodResourceSpec& spec, FieldErrors& errors) {
  std::set<std::string_view> names;
  for (const bool init : {false, true}) {
    size_t index = 0;
    for (const auto& container : spec.containers) {
      if ((container.role != Role::App) != init) continue;
      const std::string path = fmt::format("spec.{}[{}]", init ? "initContainers" : "containers", index++);
      validateRequirements(container.resources, path + ".resources", errors);
      if (!container.name.empty() && !names.insert(container.name).second)
        errors.add(path + ".name", "", fmt::format("Duplicate value: \"{}\"", container.name));
    }
  }
}

void validatePodLevelNames(const Quantities& quantities, std::string_view side, FieldErrors& errors) {
  for (const auto& [resource, quantity] : quantities) {
    if (isCpuOrMemory(resource) || isHugePages(resource)) continue;
    errors.add(fmt::format("spec.resources.{}[{}]", side, resource), resource,
               fmt::format(R"(Unsupported value: "{}": supported values: "cpu", "hugepages-", "memory")", resource));
  }
}

/// The pod's own resources must have room for its containers'.
void validatePodLevel(const PodResourceSpec& spec, FieldErrors& errors) {
  validatePodLevelNames(spec.pod.limits, "limits", errors);
  validatePodLevelNames(spec.pod.requests, "requests", errors);
  validateRequirements(spec.pod, "spec.resources", errors);

  const EffectiveRequests ofContainers = effectiveRequestsOf({.containers = spec.containers});
  const auto checkCovers = [&](std::string_view side, const std::string& resource, Quantity own, const Amounts& sums) {
    if (own.amount(resource) >= amountIn(sums, resource)) return;
    errors.addInvalid(fmt::format("spec.resources.{}[{}]", side, resource), resource, own,
                      fmt::format("must be greater than or equal to aggregate container {} of {}", side,
                                  canonicalText(resource, quantityOf(resource, amountIn(sums, resource)))));
  };
  for (const auto& [resource, request] : spec.pod.requests)
    checkCovers("requests", resource, request, ofContainers.requests);
  for (const auto& [resource, limit] : spec.pod.limits) {
    if (isHugePages(resource)) checkCovers("limits", resource, limit, ofContainers.limits);
  }

  size_t index = 0;
  for (const auto& container : spec.containers) {
    if (container.role != Role::App) continue;
    for (const auto& [resource, limit] : container.resources.limits) {
      const Quantity* podLimit = lookup(spec.pod.limits, resource);
      if (podLimit == nullptr || !(*podLimit < limit)) continue;
      errors.addInvalid(fmt::format("spec.resources.containers[{}][{}].limits", index, resource), resource, limit,
                        "must be less than or equal to pod limits of " + canonicalText(resource, *podLimit));
    }
    ++index;
  }
}

void addSuspiciousValues(std::string_view owner, std::string_view side, const Quantities& quantities,
                         std::vector<std::string>& sentences) {
  for (const auto& [resource, quantity] : quantities) {
    if (!isInBytes(resource) || !isSuspiciouslyFewBytes(quantity.amount(resource))) continue;
    const int64_t thousandths = thousandthsOf(quantity);
    const std::string size = quantity.isWhole() ? counted(thousandths / 1000, "byte")
                                                : fmt::format("{}m, which is {} bytes", thousandths,
                                                              static_cast<double>(thousandths) / 1000);
    sentences.push_back(
        fmt::format("{}: its {} {} is {}; did you mean {}Mi?", owner, resource, side, size, thousandths));
  }
}

}  // namespace

void validateResources(const PodResourceSpec& spec, std::vector<Reason>& refusals) {
  FieldErrors errors(refusals);
  validateContainers(spec, errors);
  if (!spec.pod.requests.empty() || !spec.pod.limits.empty()) validatePodLevel(spec, errors);
}

// The rule is not "a fraction of a byte": 2000m is a whole number, and 1.1Gi is a fraction that does no harm.
bool isSuspiciouslyFewBytes(Amount bytes) { return bytes > Amount() && bytes < Amount(100); }

std::vector<std::string> suspiciousValuesIn(const PodResourceSpec& spec) {
  std::vector<std::string> sentences;
  const auto addBothSides = [&](std::string_view owner, const Requirements& resources) {
    addSuspiciousValues(owner, "request", resources.requests, sentences);
    addSuspiciousValues(owner, "limit", resources.limits, sentences);
  };
  for (const auto& container : spec.containers) addBothSides("container " + container.name, container.resources);
  addBothSides("the pod", spec.pod);
  return sentences;
}

}  // namespace allot
