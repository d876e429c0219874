#include "aggregator/api/what_if_slots.h"

namespace allot::api {
namespace {

struct SlotRequest {
  std::string caller;
  std::weak_ptr<void> slot;
};

SlotRequest& slotRequestOfThisThread() {
  thread_local SlotRequest request;
  return request;
}

}  // namespace

WhatIfSlots::RequestScope::RequestScope(std::string caller) { slotRequestOfThisThread() = {std::move(caller)}; }

WhatIfSlots::RequestScope::~RequestScope() { slotRequestOfThisThread() = {}; }

http::FairShare::Holding WhatIfSlots::take() {
  SlotRequest& request = slotRequestOfThisThread();
  http::FairShare::Holding slot = request.slot.lock();
  if (!slot) slot = slots_.take(request.caller);
  request.slot = slot;
  return slot;
}

}  // namespace allot::api
