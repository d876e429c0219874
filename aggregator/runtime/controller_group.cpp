#include "aggregator/runtime/controller_group.h"

#include <utility>

namespace allot::runtime {

ControllerGroup::ControllerGroup(std::vector<ControllerSpec> specs, Environment environment)
    : eventRunner_({.activity = "writing Events", .controller = events_, .concurrency = 4, .shutdownGrace = 1s},
                   environment) {
  environment.events = events_.get();
  for (ControllerSpec& spec : specs) runners_.emplace_back(std::move(spec), environment);
}

ControllerGroup::~ControllerGroup() {
  for (Runner& runner : runners_) runner.requestStop();
}

}  // namespace allot::runtime
