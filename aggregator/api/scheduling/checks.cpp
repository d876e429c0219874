#include "aggregator/api/scheduling/checks.h"

#include "aggregator/api/scheduling/routes.h"
#include "aggregator/api/service.h"
#include "aggregator/cluster/kinds/kinds.h"
#include "core/model/notice_codes.h"
#include "core/placement/policy_report.h"
#include "shared/json/encoding.h"

namespace allot::api {
namespace {

struct ChecksRequest : Request {
  using Request::Request;
  std::string file = given.text("file");
};

http::Response postChecks(const Call& call, const ChecksRequest& request) {
  const auto slot = call.service.takeSlot();
  std::string body = call.body;
  const CheckedObjects checked = checkObjects(readDocuments(json::toUtf8(body), "default"), request.file);
  return call.answer(checked.objects, checked.notices);
}

}  // namespace

CheckedObjects checkObjects(const Documents& documents, std::string_view file) {
  CheckedObjects checked{.notices = documents.notices};
  for (const Manifest& manifest : documents.objects) {
    const auto* decoded = std::get_if<std::shared_ptr<Object>>(&manifest);
    if (decoded == nullptr) continue;
    const Object& object = **decoded;
    if (!findKind(object.meta.kind)->own) continue;

    checked.objects.push_back({nullIfEmpty(file), object.meta.key(), nullIfEmpty(errorIn(manifest))});
    const auto* policy = as<Policy>(object);
    if (policy == nullptr) continue;
    for (const PolicyProblem& problem : problemsOfSpec(*policy)) {
      checked.notices.push_back(
          {notice::kPolicyProblem, object.meta.ref(), object.meta.key() + ": " + problem.message});
    }
  }
  return checked;
}

Routes checkRoutes() { return {{"POST", "/api/v1/checks", handledBy(postChecks), {.audience = Audience::AnyCaller}}}; }

}  // namespace allot::api
