#include "aggregator/runtime/result.h"

#include <utility>

#include "shared/json/value.h"

namespace allot::runtime {
namespace {

void readStatusDetails(Result& result) {
  try {
    json::Parser parser;
    const json::Value details = parser.parse(result.body)["details"];
    result.detailsKind = details["kind"].string();
    result.hasCauses = !details["causes"].items().empty();
  } catch (const Error&) {
    // A proxy, or a path that nothing serves, answers with plain text.
  }
}

Outcome outcomeOf(const Action& action, int status, bool hasCauses) {
  if (status == 401) return Outcome::Denied;
  if (status == 404) return Outcome::NotFound;
  if (status == 409) return Outcome::Conflict;
  // A failed `test` has the same status as an invalid object, but names no field as its cause.
  if (status == 422 && action.verb == Verb::JsonPatch && !hasCauses) return Outcome::Conflict;
  if (status >= 400 && status < 500 && status != 429) return Outcome::Refused;
  return Outcome::Unknown;
}

}  // namespace

void Result::throwIfFailed() const {
  if (error) throw Error(*error);
}

const std::string& Result::value() const {
  throwIfFailed();
  return body;
}

Result classify(const Action& action, http::Response response) {
  Result result{.key = action.key};
  if (!response.ok()) result.error = http::errorOf(response);
  result.body = std::move(response.body);
  if (!result.error) return result;
  readStatusDetails(result);
  result.outcome = outcomeOf(action, response.status, result.hasCauses);
  return result;
}

Result sendNow(kube::Client& client, const Action& action) { return classify(action, client.send(requestFor(action))); }

}  // namespace allot::runtime
