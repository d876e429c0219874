#pragma once

#include <string>

#include "core/model/object.h"
#include "shared/base/time.h"

namespace allot::runtime {

/// A Kubernetes Event.
struct Event {
  enum class Type { Normal, Warning };
  struct InvolvedObject {
    std::string apiVersion;
    std::string kind;
    std::string ns;
    std::string name;
    std::string uid;
    std::string container;  ///< Empty where the Event is about the whole object.
  };

  InvolvedObject about;
  /// What tells this Event from others. Its name is made from this, so a second try makes no second Event.
  std::string identity;
  Type type = Type::Normal;
  std::string reason;
  std::string message;
  Time time;
  std::string host;
};

Event::InvolvedObject involvedObject(const Meta& meta);
/// The `fieldPath` by which an Event names a container.
std::string fieldPathOf(const std::string& container);
std::string eventsPath(const std::string& ns);

struct Action;
/// Creates the Event. The identity is the action's key.
Action createEvent(const Event& event);

}  // namespace allot::runtime
