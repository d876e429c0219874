#pragma once

#include "core/model/kinds/workload.h"

// Compares templates by the fields that Allot models. That is all there is to go by where their hashes are not known.
namespace allot {

/// Whether `pod` could have been made from `podTemplate`. What it has beyond the template is no difference, since
/// admission, webhooks and controllers add to a pod. `node` is the pod's own, or null.
bool couldComeFrom(const UnadmittedPod& podTemplate, const Pod& pod, const Node* node);

bool areModelledAlike(const UnadmittedPod& a, const UnadmittedPod& b);

}  // namespace allot
