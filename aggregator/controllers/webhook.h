#pragma once

#include "core/model/snapshot.h"
#include "shared/http/message.h"

namespace allot {

struct Admission {
  bool gate = false;     ///< Whether policies' pods are gated.
  bool domains = false;  ///< Whether enforced domains are applied.
  std::string ownNamespace;
};

/// Answers an AdmissionReview. It never refuses a pod: one that it can't read goes through unchanged.
http::Response admitPod(const Snapshot& rules, const Admission& admission, std::string_view review);

}  // namespace allot
