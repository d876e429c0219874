#pragma once

#include <string>
#include <string_view>

#include "core/model/snapshot.h"
#include "shared/http/message.h"

namespace allot {

struct WebhookOptions {
  bool gatePods = false;        ///< Whether the pods that a policy selects get our scheduling gate.
  bool enforceDomains = false;  ///< Whether pods are confined to their enforced domains.
  bool sizePods = false;        ///< Whether pods get the figures of their SizingPolicy.
  std::string ownNamespace;
};

/// The webhook refuses the dry run of a pod with this label, for this reason. That proves that the API server reaches
/// it.
constexpr std::string_view kWebhookProbeLabel = "allot.dev/webhook-probe";
constexpr std::string_view kWebhookReached = "AllotWebhookReached";

/// Answers an AdmissionReview. It never refuses a real pod: one that it can't read goes through unchanged.
///
/// A pod's scheduler can be changed only at its creation, so the webhook can't wait for a watch to recover. It goes by
/// the domains that were last seen. A gate does no harm, since the leader decides what becomes of the pod.
http::Response admitPod(const Snapshot& snapshot, const WebhookOptions& options, std::string_view review);

}  // namespace allot
