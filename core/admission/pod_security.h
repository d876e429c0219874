#pragma once

#include "core/model/kinds/admission.h"
#include "core/model/reason.h"

namespace allot {

constexpr std::string_view kEnforceLabel = "pod-security.kubernetes.io/enforce";
constexpr std::string_view kEnforceVersionLabel = "pod-security.kubernetes.io/enforce-version";

/// Why the admission plugin PodSecurity of Kubernetes 1.34 would refuse a pod in a namespace with these labels.
std::optional<Reason> podSecurityRefusal(const Labels& namespaceLabels, const PodSecurityFields& pod);

}  // namespace allot
