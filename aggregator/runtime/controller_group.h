#pragma once

#include <list>
#include <memory>
#include <vector>

#include "aggregator/runtime/event_recorder.h"
#include "aggregator/runtime/runner.h"

namespace allot::runtime {

/// The controllers of one term as leader, with the recorder of their Events. They run until the group is destroyed.
class ControllerGroup {
 public:
  ControllerGroup(std::vector<ControllerSpec> specs, Environment environment);
  ~ControllerGroup();

 private:
  std::shared_ptr<EventRecorder> events_ = std::make_shared<EventRecorder>();
  Runner eventRunner_;  ///< It stops last, so that it can write the others' last Events.
  std::list<Runner> runners_;
};

}  // namespace allot::runtime
