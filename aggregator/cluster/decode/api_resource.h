#pragma once

#include <string>
#include <string_view>

#include "core/model/object.h"

namespace allot {

/// A kind, and where the API server serves it.
struct ApiResource {
  std::string_view kind;
  std::string_view apiVersion;
  std::string_view plural;

  std::string_view group() const { return apiGroupOf(apiVersion); }
  /// The path of all objects, of those in `ns`, or of one.
  std::string path(std::string_view ns = {}, std::string_view name = {}) const;
};

constexpr ApiResource kNodeResource{"Node", "v1", "nodes"};
constexpr ApiResource kPodResource{"Pod", "v1", "pods"};
constexpr ApiResource kEventResource{"Event", "v1", "events"};
constexpr ApiResource kHpas{"HorizontalPodAutoscaler", "autoscaling/v2", "horizontalpodautoscalers"};

constexpr ApiResource kPolicies{"ResourcePolicy", "allot.dev/v1alpha1", "resourcepolicies"};
constexpr ApiResource kDomains{"SchedulerDomain", "allot.dev/v1alpha1", "schedulerdomains"};
constexpr ApiResource kSchedules{"CronHorizontalPodAutoscaler", "allot.dev/v1alpha1", "cronhorizontalpodautoscalers"};
constexpr ApiResource kRegistrations{"ExtendedResource", "allot.dev/v1alpha1", "extendedresources"};
constexpr ApiResource kPriceLists{"PriceList", "allot.dev/v1alpha1", "pricelists"};
constexpr ApiResource kSizingPolicies{"SizingPolicy", "allot.dev/v1alpha1", "sizingpolicies"};
constexpr ApiResource kAcceptances{"FindingAcceptance", "allot.dev/v1alpha1", "findingacceptances"};

/// Other vendors' kinds that have the same shape as ours.
constexpr ApiResource kVendorKinds[] = {{kPolicies.kind, "scheduling.vke.volcengine.com/v1beta1", kPolicies.plural},
                                        {kSchedules.kind, "autoscaling.kce.ksyun.com/v1beta1", kSchedules.plural},
                                        {kSchedules.kind, "autoscaling.alibabacloud.com/v1beta1", kSchedules.plural}};

}  // namespace allot
