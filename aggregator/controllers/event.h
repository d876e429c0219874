#pragma once

#include "core/model/pod.h"
#include "shared/kube/client.h"

namespace allot {

struct Event {
  Meta about;
  std::string identity;  ///< The Event's name comes from it, so that a second try makes no second Event.
  bool warning = false;
  std::string reason, message;
  Time time;
  std::string container, host;
};

/// Throws where another try may help. A refusal, as from a namespace that is being deleted, is only logged.
void postEvent(kube::Client& client, const Event& event);

Meta metaOf(const Pod& pod);

}  // namespace allot
