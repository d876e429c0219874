#pragma once

#include "aggregator/notify/settings.h"
#include "aggregator/store/records/findings.h"
#include "aggregator/store/records/kills.h"

namespace allot::notify {

/// A finding or a kill, as receivers are told of it. Text that doesn't apply is empty.
struct Event {
  std::string id;    ///< The same on each replica.
  std::string kind;  ///< finding, kill or test
  std::string type, severity;
  std::string object, workload, ns, pod, container, node;
  std::string message, advice, link;
  Time time;

  /// Its type, and its workload or else its object.
  std::string topic() const;
};

Event eventOf(const Settings& settings, const history::Episode& episode);
/// `snapshot` has the kill's node.
Event eventOf(const Settings& settings, const Snapshot& snapshot, const history::StoredKill& stored);
Event sampleEvent(const Settings& settings, Time time);

std::string encodeEvent(const Event& event);
Event decodeEvent(std::string_view text);

}  // namespace allot::notify
