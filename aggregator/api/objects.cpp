#include "aggregator/api/objects.h"

#include "aggregator/cluster/decode/policy.h"
#include "aggregator/cluster/files/documents.h"
#include "aggregator/controllers/apply.h"
#include "core/model/notice_codes.h"
#include "core/placement/policy_report.h"
#include "shared/json/encoding.h"
#include "shared/json/yaml.h"
#include "shared/model/names.h"

namespace allot::api {
namespace {

Meta metaIn(const Call& call, const ApiResource& kind) {
  for (const auto& name : call.names) {
    if (!isDnsSubdomain(name)) refuse("{} must be lowercase letters, digits, '-' and '.'", quote(name));
  }
  return {std::string(kind.kind), call.names.size() > 1 ? call.names[0] : "", call.names.back()};
}

}  // namespace

void putObject(const Call& call, const ApiResource& kind) {
  const Meta meta = metaIn(call, kind);
  std::string body = call.request.body;
  std::vector<std::string> documents, warnings;
  json::yamlToJson(json::toUtf8(body), warnings,
                   [&](std::string_view text, size_t /*line*/) { documents.emplace_back(text); });
  if (documents.size() != 1) refuse("the body must be one {}", kind.kind);
  json::Parser parser;
  const json::Value given = parser.parse(documents[0]);
  refuseUnknown(given, "apiVersion kind metadata spec status");
  const auto mustBe = [](const json::Value& value, std::string_view wanted) {
    if (value && value.text() != wanted) value.fail(fmt::format("must be {}, as in the path", wanted));
  };
  mustBe(given["kind"], kind.kind);
  mustBe(given["metadata"]["name"], meta.name);
  if (!meta.ns.empty()) mustBe(given["metadata"]["namespace"], meta.ns);
  const ObjectPtr object = readObject(parser.parse(objectOf(kind, meta, given["spec"].dump())), kind.kind);
  if (!object->error.empty()) refuse("{}: {}", meta.key(), object->error);
  call.service.catalog.put(kind, *object);
}

http::Response removeObject(const Call& call, const ApiResource& kind) {
  call.service.catalog.remove(metaIn(call, kind));
  return answer([](json::Writer& /*out*/) {}, {});
}

void writeObject(json::Writer& out, const Meta& meta) {
  out.field("name", meta.name);
  out.fieldOrNull("storedIn", meta.spec.empty() ? "" : nameOf(meta.store));
  out.key("spec").raw(meta.spec.empty() ? "null" : meta.spec);
}

Notices warningsAbout(const Snapshot& snapshot, const ApiResource& kind) {
  Notices warnings = snapshot.notices;
  const NoticeCode code = kind.kind == kSchedules.kind ? notice::kInvalidSchedule : notice::kInvalidObject;
  for (const ObjectPtr& invalid : snapshot.kindNamed(kind.kind).invalid) {
    warnings.push_back({code, invalid->meta.ref(), errorIn(*invalid)});
  }
  return warnings;
}

http::Response postChecks(const Call& call) {
  const auto turn = call.service.takeTurn();
  std::string body = call.request.body;
  const Documents documents = readDocuments(json::toUtf8(body), "default");
  const std::string file = call.text("file");
  Notices warnings = documents.notices;
  const auto items = [&](json::Writer& out) {
    for (const Manifest& manifest : documents.objects) {
      const auto* decoded = std::get_if<std::shared_ptr<Object>>(&manifest);
      if (decoded == nullptr || !findKind((*decoded)->meta.kind)->own) continue;
      const std::string object = (*decoded)->meta.key(), error = errorIn(manifest);
      if (const auto* policy = as<Policy>(**decoded)) {
        for (const PolicyProblem& problem : problemsOfSpec(*policy))
          warnings.push_back({notice::kPolicyProblem, policy->meta.ref(), object + ": " + problem.message});
      }
      out.object([&] {
        out.fieldOrNull("file", file);
        out.field("object", object);
        out.field("valid", error.empty());
        out.fieldOrNull("error", error);
      });
    }
  };
  return answer(items, warnings);
}

}  // namespace allot::api
