#include "aggregator/api/scheduling/objects.h"

#include "aggregator/api/service.h"
#include "aggregator/cluster/decode/policy.h"
#include "aggregator/cluster/files/documents.h"
#include "aggregator/controllers/apply.h"
#include "core/model/notice_codes.h"
#include "shared/json/encoding.h"
#include "shared/json/yaml.h"
#include "shared/model/names.h"

namespace allot::api {
namespace {

void checkName(const std::string& name) {
  if (!isDnsSubdomain(name)) refuse("{} must be lowercase letters, digits, '-' and '.'", quote(name));
}

Meta metaOf(const ObjectRequest& request, const ApiResource& kind) {
  if (!request.ns.empty()) checkName(request.ns);
  checkName(request.name);
  return {std::string(kind.kind), request.ns, request.name};
}

/// The JSON of the one YAML or JSON document in `body`.
std::string onlyDocument(std::string body, const ApiResource& kind) {
  std::vector<std::string> documents;
  std::vector<std::string> warnings;
  json::yamlToJson(json::toUtf8(body), warnings,
                   [&](std::string_view text, size_t /*line*/) { documents.emplace_back(text); });
  if (documents.size() != 1) refuse("the body must be one {}", kind.kind);
  return std::move(documents.front());
}

void checkAgreesWithPath(const json::Value& value, std::string_view inPath) {
  if (value && value.text() != inPath) value.fail(fmt::format("must be {}, as in the path", inPath));
}

}  // namespace

bool isNamed(const Meta& meta, std::string_view ns, std::string_view name) {
  return (ns.empty() || meta.ns == ns) && (name.empty() || meta.name == name);
}

void putObject(const Call& call, const ObjectRequest& request, const ApiResource& kind) {
  const Meta meta = metaOf(request, kind);
  const std::string document = onlyDocument(call.body, kind);
  json::Parser parser;
  const json::Value root = parser.parse(document);
  refuseUnknown(root, "apiVersion kind metadata spec status");
  checkAgreesWithPath(root["kind"], kind.kind);
  checkAgreesWithPath(root["metadata"]["name"], meta.name);
  if (!meta.ns.empty()) checkAgreesWithPath(root["metadata"]["namespace"], meta.ns);

  const ObjectPtr object = readObject(parser.parse(objectOf(kind, meta, root["spec"].dump())), kind.kind);
  if (!object->error.empty()) refuse("{}: {}", meta.key(), object->error);
  call.service.catalog.put(kind, *object);
}

http::Response deleteObject(const Call& call, const ObjectRequest& request, const ApiResource& kind) {
  call.service.catalog.remove(metaOf(request, kind));
  return call.answer([](json::Writer& /*out*/) {}, {});
}

Access forObjectWriters(Rights rights) {
  return {.audience = Audience::Administrators, .rights = std::move(rights), .limitedView = LimitedView{}};
}

Notices noticesAbout(const Snapshot& snapshot, const ApiResource& kind) {
  Notices notices = snapshot.notices;
  const NoticeCode code = kind.kind == kSchedules.kind ? notice::kInvalidSchedule : notice::kInvalidObject;
  for (const ObjectPtr& invalid : snapshot.kindNamed(kind.kind).invalid) {
    notices.push_back({code, invalid->meta.ref(), errorIn(*invalid)});
  }
  return notices;
}

}  // namespace allot::api
