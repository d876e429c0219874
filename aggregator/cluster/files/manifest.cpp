#include "aggregator/cluster/files/manifest.h"

#include <algorithm>

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/decode/workload.h"
#include "aggregator/cluster/files/mistakes/field_names.h"
#include "aggregator/cluster/files/mistakes/known_kinds.h"
#include "aggregator/cluster/files/skipped.h"
#include "aggregator/cluster/kinds/kinds.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

using Type = json::Value::Type;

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
  if (std::ranges::count(Workload::kKinds, kind) > 0) {
    Workload workload = readWorkload(object, kind, std::string(ns));
    workload.meta.apiVersion = object["apiVersion"].string();
    return workload;
  }
  std::shared_ptr<Object> decoded = readObject(object, kind, ns);
  decoded->meta.store = Store::File;
  return decoded;
}

/// In a manifest, an unknown value is most likely a slip. But an API server has accepted an object that it has stored.
Skipped leaveOutIfStored(const json::Value& object, std::string_view kind, const UnknownValue& error) {
  const std::string description = describeObject(object, kind);
  const json::Value metadata = object["metadata"];
  if (!metadata["uid"] && !metadata["resourceVersion"])
    throw error.withMessage(fmt::format("{}: {}", description, error.what()));
  const std::string text =
      fmt::format("{} is left out, as it seems to be from a newer Kubernetes: {}", description, error.what());
  // A missing pod can only take room. Any other object may be the only one of its kind, and may also give room.
  return {Notice{kind == "Pod" ? notice::kObjectLeftOut : notice::kInputIncomplete, refOf(object, kind), text},
          description, true};
}

}  // namespace

Manifest readManifest(const json::Value& object, std::string_view listKind, std::string_view defaultNamespace) {
  if (!object) return Skipped{};
  if (object.type() != Type::Object) refuse("not a Kubernetes object, which is a mapping with `kind` and `metadata`");
  const std::string_view kind = object["kind"] ? object["kind"].text() : listKind;
  if (kind.empty() && (object["apiVersion"] && object["metadata"]))
    refuse("{}: kind: is required", describeObject(object, "object"));
  try {
    const std::string_view apiVersion = kind.empty() ? "" : object["apiVersion"].text();
    if (const std::string_view known = knownKindOf(kind, apiVersion); !known.empty()) {
      if (known != kind) object["kind"].fail(fmt::format("did you mean \"{}\"?", known));
      Manifest manifest = readKnown(object, kind, defaultNamespace);
      if (!std::holds_alternative<PodPtr>(manifest)) checkFieldNames(object, kind);
      return manifest;
    }
    if (apiGroupOf(apiVersion) == "allot.dev") object["kind"].fail("is no kind of allot.dev");
  } catch (const UnknownValue& error) {
    return leaveOutIfStored(object, kind, error);
  } catch (const Error& error) {
    throw error.withMessage(fmt::format("{}: {}", describeObject(object, kind), error.what()));
  }
  return skipDocument(object, kind);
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
