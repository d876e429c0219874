#include "shared/http/fair_share.h"

#include "shared/http/message.h"

namespace allot::http {

FairShare::Holding FairShare::take(const std::string& caller, size_t amount) {
  std::unique_lock lock(mutex_);
  if (heldByAll_ >= supply_) throw busyError(fmt::format("{} {}, which is the limit", supply_, state_));
  size_t& held = held_[caller];
  if (held >= supply_ - heldByAll_)
    throw busyError(fmt::format("{} {} for this caller, which is its share", held, state_));
  held += amount;
  heldByAll_ += amount;
  lock.unlock();
  return {this, [caller, amount](FairShare* self) { self->giveBack(caller, amount); }};
}

void FairShare::giveBack(const std::string& caller, size_t amount) {
  const std::lock_guard lock(mutex_);
  heldByAll_ -= amount;
  size_t& held = held_[caller];
  held -= amount;
  if (held == 0) held_.erase(caller);
}

}  // namespace allot::http
