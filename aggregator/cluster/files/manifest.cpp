#include "aggregator/cluster/files/manifest.h"

#include <strings.h>

#include <algorithm>

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/decode/kinds.h"
#include "aggregator/cluster/decode/workload.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot {
namespace {

using Type = json::Value::Type;

/// A kind's name counts only in a known group, because others have kinds of the same names, such as Longhorn's Node.
/// These groups are known beside those of the list of kinds.
constexpr std::string_view kOtherGroups[] = {"batch", "extensions", "events.k8s.io", kVolcanoGroup};

bool equalsIgnoringCase(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}

/// The known kind that is spelled like `name`, ignoring capitals. It is empty if there is none.
std::string_view knownKindLike(std::string_view name) {
  for (const std::string_view kind : {kPodResource.kind, kNodeResource.kind}) {
    if (equalsIgnoringCase(kind, name)) return kind;
  }
  for (const std::string_view kind : Workload::kKinds) {
    if (equalsIgnoringCase(kind, name)) return kind;
  }
  for (const KindDefinition& definition : kindDefinitions()) {
    if (equalsIgnoringCase(definition.resource.kind, name)) return definition.resource.kind;
  }
  return {};
}

bool isKnownGroup(std::string_view group) {
  const auto isThisGroup = [&](std::string_view known) { return equalsIgnoringCase(known, group); };
  const auto serves = [&](const ApiResource& resource) { return isThisGroup(resource.group()); };
  return std::ranges::any_of(kOtherGroups, isThisGroup) ||
         std::ranges::any_of(kindDefinitions(), serves, &KindDefinition::resource) ||
         std::ranges::any_of(kVendorKinds, serves);
}

std::string_view groupOf(const json::Value& object) {
  const std::string_view version = object["apiVersion"].text();
  return contains(version, "/") ? version.substr(0, version.find('/')) : "";
}

Manifest readKnown(const json::Value& object, std::string_view kind, std::string_view defaultNamespace) {
  if (kind == "Node") return std::make_shared<const Node>(readNode(object));
  if (kind == "Pod" && !object["metadata"]["uid"].text().empty()) return std::make_shared<const Pod>(readPod(object));
  const std::string_view given = object["metadata"]["namespace"].text();
  const std::string_view ns = given.empty() ? defaultNamespace : given;
  if (kind == "Pod") {
    UnadmittedPod unadmitted = readUnadmittedPod(readPodWithoutRequests(object), object);
    unadmitted.pod.ns = ns;
    return unadmitted;
  }
  if (std::ranges::count(Workload::kKinds, kind) > 0) return readWorkload(object, kind, std::string(ns));
  std::shared_ptr<Object> decoded = readObject(object, kind, ns);
  decoded->meta.store = Store::File;
  return decoded;
}

bool hasPodTemplate(const json::Value& object) {
  try {
    const json::Value spec = object["spec"];
    return (spec["template"] ? spec["template"]["spec"] : spec)["containers"].type() == Type::Array;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Manifest readManifest(const json::Value& object, std::string_view listKind, std::string_view defaultNamespace) {
  if (!object) return Skipped{};
  if (object.type() != Type::Object) refuse("not a Kubernetes object, which is a mapping with `kind` and `metadata`");
  const std::string_view kind = object["kind"] ? object["kind"].text() : listKind;
  if (kind.empty() && (object["apiVersion"] && object["metadata"]))
    refuse("{}: kind: is required", describeObject(object, "object"));
  if (kind.empty() && object.members().empty()) return Skipped{};
  if (kind.empty()) return Skipped{Notice{notice::kUnknownKind, std::nullopt, "skipped a document that has no `kind`"}};
  try {
    const std::string_view known = knownKindLike(kind);
    if (!known.empty() && isKnownGroup(groupOf(object))) {
      if (known != kind) object["kind"].fail(fmt::format("did you mean \"{}\"?", known));
      return readKnown(object, kind, defaultNamespace);
    }
    if (groupOf(object) == "allot.dev") object["kind"].fail("is no kind of allot.dev");
  } catch (const Error& error) {
    throw error.withMessage(fmt::format("{}: {}", describeObject(object, kind), error.what()));
  }
  if (!hasPodTemplate(object)) return Skipped{};
  return Skipped{
      Notice{notice::kUnknownKind, refOf(object, kind),
             describeObject(object, kind) + " is of a kind that Allot doesn't know, so its containers aren't counted"}};
}

std::string errorIn(const Object& object) {
  if (object.error.empty()) return "";
  return fmt::format("{} {}: {}", object.meta.kind, object.meta.qualifiedName(), object.error);
}

std::string errorIn(const Manifest& manifest) {
  const auto* object = std::get_if<std::shared_ptr<Object>>(&manifest);
  return object == nullptr ? "" : errorIn(**object);
}

}  // namespace allot
