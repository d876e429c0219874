#include "aggregator/api/service.h"

namespace allot::api {

std::shared_ptr<void> Service::takeSlot() {
  // A request takes one slot, however many of its steps ask for one.
  thread_local std::weak_ptr<void> held;
  if (auto slot = held.lock()) return slot;

  const bool busy = ++whatIfs > kMaxWhatIfs;
  std::shared_ptr<void> slot(this, [](Service* service) { --service->whatIfs; });
  held = slot;
  if (busy) fail(Fault::Unreachable, "{} what-ifs are running, which is the limit: try again", kMaxWhatIfs);
  return slot;
}

}  // namespace allot::api
