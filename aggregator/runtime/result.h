#pragma once

#include <optional>
#include <string>

#include "aggregator/runtime/action.h"
#include "shared/base/error.h"
#include "shared/kube/client.h"

namespace allot::runtime {

/// How an action ended. It comes from the HTTP status and the fields of Kubernetes' Status, never from its message.
enum class Outcome {
  Succeeded,
  NotFound,
  Conflict,  ///< The precondition no longer holds, or the object to be created is there already.
  Refused,   ///< This request is not accepted, for example by admission. Others may well be.
  Denied,    ///< Our credentials or RBAC rights don't allow it, so others like it will fail too.
  NotSent,   ///< The leader's term had ended.
  Unknown,   ///< No answer came, or the server failed or was too busy. A write may or may not have been made.
};

struct Result {
  std::string key;  ///< That of the action.
  Outcome outcome = Outcome::Succeeded;
  std::string body;
  std::optional<Error> error;  ///< Set unless it succeeded.
  /// The `details.kind` of a failure. For NotFound it names what is missing, such as "namespaces".
  std::string detailsKind;
  /// Whether the Status lists `details.causes`, as validation and admission policies do.
  bool hasCauses = false;

  bool ok() const { return outcome == Outcome::Succeeded; }
  /// Whether another try of the same request may end differently without anybody changing anything.
  bool isTransient() const { return outcome == Outcome::Unknown || outcome == Outcome::NotSent; }
  /// For people to read. Empty where it succeeded.
  std::string message() const { return error ? error->what() : ""; }
  void throwIfFailed() const;
  /// The body. Throws the error where there is one.
  const std::string& value() const;
};

/// Any 403 is Refused here. Only the executor can tell whether it was RBAC that said no.
Result classify(const Action& action, http::Response response);

/// Sends one action outside any controller, for a person's own request. Throws only where no answer comes.
Result sendNow(kube::Client& client, const Action& action);

}  // namespace allot::runtime
