#pragma once

#include <optional>
#include <string>
#include <vector>

#include "aggregator/runtime/event.h"
#include "aggregator/store/records/decisions.h"
#include "shared/http/message.h"

namespace allot::runtime {

enum class Verb { Get, Create, Update, MergePatch, StrategicMergePatch, JsonPatch, Delete };

/// One operation of a JSON Patch (RFC 6902).
struct PatchOperation {
  std::string op;
  std::string path;
  std::string value;  ///< As JSON.
};
std::string encodePatch(const std::vector<PatchOperation>& operations);

/// What must still be true of the object for a write to be made. The API server checks it, in the write itself.
struct Precondition {
  struct Test {
    std::string path;   ///< A JSON Pointer, such as /status.
    std::string value;  ///< As JSON.
  };
  std::string uid;  ///< An empty field is not checked.
  std::string resourceVersion;
  std::vector<Test> tests;  ///< Only for a JSON Patch.
};

/// A right in RBAC's terms.
struct Permission {
  std::string verb;
  std::string group;
  std::string resource;
  std::string ns;
  auto operator<=>(const Permission&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

/// One request to the API server, with what is to be recorded about it.
struct Action {
  std::string key;  ///< By which the controller knows the result, such as a pod's UID.
  Verb verb = Verb::Get;
  std::string path;
  Precondition when;
  std::string body;        ///< As JSON, without the precondition.
  Duration timeout = 10s;  ///< For the executor. A person's own request gets the client's usual time.
  /// Where this is set, the executor finds out whether a 403 came from RBAC or from admission.
  std::optional<Permission> needs;
  /// It is stored before the request is sent, so that a crash can't leave a pod placed without its reasons. It is
  /// removed again if the write is known not to have been made.
  std::optional<history::PodDecision> decision;
  std::optional<Event> eventOnSuccess;
};

/// The request for an action, with the precondition written into it in the way that its verb needs.
http::Request requestFor(const Action& action);

}  // namespace allot::runtime
