#include "aggregator/controllers/apply.h"

#include "aggregator/runtime/result.h"
#include "shared/json/typed.h"
#include "shared/model/quantity.h"

namespace allot {
namespace {

using runtime::Outcome;
using runtime::Verb;

struct CustomObject {
  ApiResource kind;
  Meta meta;
  std::string_view spec;  ///< As JSON.
};

void to_json(json::Tree& out, const CustomObject& object) {
  out["apiVersion"] = object.kind.apiVersion;
  out["kind"] = object.kind.kind;
  out["metadata"]["name"] = object.meta.name;
  if (!object.meta.ns.empty()) out["metadata"]["namespace"] = object.meta.ns;
  if (object.meta.store == Store::Database) out["metadata"]["creationTimestamp"] = object.meta.created;
  out["spec"] = json::decode<json::Tree>(object.spec);
}

struct RegistrationSpec {
  std::string resource;
  std::string quantity;
  Labels nodeSelector;
};

void to_json(json::Tree& out, const RegistrationSpec& spec) {
  out["resource"] = spec.resource;
  out["quantity"] = spec.quantity;
  out["nodeSelector"] = spec.nodeSelector;
}

}  // namespace

std::string objectOf(const ApiResource& kind, const Meta& meta, std::string_view spec) {
  return json::encode(CustomObject{.kind = kind, .meta = meta, .spec = spec});
}

std::string specOf(const Registration& registration) {
  return json::encode(RegistrationSpec{.resource = registration.resource,
                                       .quantity = formatQuantity(registration.amount),
                                       .nodeSelector = registration.nodeSelector});
}

std::optional<std::string> applySpec(kube::Client& client, const ApiResource& kind, const Meta& meta,
                                     std::string_view spec) {
  const runtime::Result created =
      runtime::sendNow(client, {.verb = Verb::Create, .path = kind.path(meta.ns), .body = objectOf(kind, meta, spec)});
  if (created.outcome == Outcome::NotFound && created.detailsKind != "namespaces") return std::nullopt;
  if (created.outcome != Outcome::Conflict) return created.value();
  const std::string patch = runtime::encodePatch({{.op = "add", .path = "/spec", .value = std::string(spec)}});
  return runtime::sendNow(client, {.verb = Verb::JsonPatch, .path = kind.path(meta.ns, meta.name), .body = patch})
      .value();
}

void deleteObject(kube::Client& client, const std::string& path) {
  const runtime::Result result = runtime::sendNow(client, {.verb = Verb::Delete, .path = path});
  if (result.outcome != Outcome::NotFound) result.throwIfFailed();
}

}  // namespace allot
