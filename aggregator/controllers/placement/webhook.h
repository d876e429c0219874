#pragma once

#include <string>
#include <string_view>

#include "core/model/snapshot.h"
#include "shared/http/message.h"

namespace allot {

struct WebhookOptions {
  bool gatePods = false;        ///< Whether the pods that a policy selects get our scheduling gate.
  bool enforceDomains = false;  ///< Whether pods are confined to their enforced domains.
  std::string ownNamespace;
};

/// Answers an AdmissionReview. It never refuses a pod: one that it can't read goes through unchanged.
///
/// A pod's scheduler can be changed only at its creation, so the webhook can't wait for a watch to recover. It goes by
/// the domains that were last seen. A gate does no harm, since the leader decides what becomes of the pod.
http::Response admitPod(const Snapshot& snapshot, const WebhookOptions& options, std::string_view review);

}  // namespace allot
