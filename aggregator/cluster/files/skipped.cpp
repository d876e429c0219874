#include "aggregator/cluster/files/skipped.h"

#include <algorithm>
#include <array>

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/files/mistakes/known_kinds.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot {
namespace {

/// Unlike `operator[]`, this never throws: nothing is known about the shape of a skipped document.
std::optional<json::Value> memberOf(const json::Value& value, std::string_view name) {
  if (value.type() != json::Value::Type::Object) return std::nullopt;
  for (const auto& [key, member] : value.members()) {
    if (key == name) return member;
  }
  return std::nullopt;
}

std::string_view textOfMember(const json::Value& value, std::string_view name) {
  const std::optional<json::Value> member = memberOf(value, name);
  return member && member->type() == json::Value::Type::String ? member->text() : "";
}

/// A policy's pattern has wildcards, and a reference to a container has only its name.
bool isContainer(const json::Value& value, bool inPodSpec) {
  if (value.type() != json::Value::Type::Object) return false;
  for (const std::string_view field : {"name", "image"}) {
    if (textOfMember(value, field).find_first_of("*?") != std::string_view::npos) return false;
  }
  return inPodSpec || memberOf(value, "image") || memberOf(value, "resources") || memberOf(value, "command");
}

/// `key` is the name of `value`, and `parentKey` that of the object that holds it.
bool holdsContainers(const json::Value& value, std::string_view key, std::string_view parentKey, bool inPodSpec) {
  const bool namesContainers = key == "containers" || key == "initContainers" || key == "container";
  if (value.type() == json::Value::Type::Array) {
    return std::ranges::any_of(
        value.items(), [&](const json::Value& item) { return holdsContainers(item, key, parentKey, inPodSpec); });
  }
  if (value.type() != json::Value::Type::Object) return false;
  if (namesContainers && isContainer(value, inPodSpec)) return true;
  const bool isPodSpec = key == "spec" && parentKey == "template";
  return std::ranges::any_of(value.members(), [&](const auto& member) {
    return holdsContainers(member.second, member.first, key, isPodSpec);
  });
}

/// Whether such an object starts no pod, whatever it says about containers.
bool onlyDescribesContainers(std::string_view kind, std::string_view group) {
  if (group.empty()) return kind == "ConfigMap" || kind == "Secret" || kind == "PodTemplate";
  if (group == "apps") return kind == "ControllerRevision";
  constexpr std::string_view kGroups[] = {"apiextensions.k8s.io", "admissionregistration.k8s.io",
                                          "autoscaling.k8s.io",   "metrics.k8s.io",
                                          "kyverno.io",           "gatekeeper.sh",
                                          "kubewarden.io"};
  return std::ranges::any_of(kGroups, [&](std::string_view known) { return group.ends_with(known); });
}

/// Flux has a Kustomization too, which is an object in a cluster. kustomize's own may leave out its `kind`.
bool isKustomization(const json::Value& object, std::string_view kind, std::string_view group) {
  if (group == "kustomize.config.k8s.io") return true;
  if (!kind.empty()) return kind == "Kustomization" && group.empty();
  return std::ranges::any_of(std::array{"resources", "bases", "components"}, [&](std::string_view field) {
    const std::optional<json::Value> paths = memberOf(object, field);
    return paths && paths->type() == json::Value::Type::Array && !paths->items().empty() &&
           paths->items().front().type() == json::Value::Type::String;
  });
}

Skipped skipWithoutKind(const json::Value& object) {
  if (object.members().empty()) return {};
  if (holdsContainers(object, "", "", false))
    return {
        Notice{notice::kUnknownKind, std::nullopt, "a document has containers but no `kind`, so they aren't counted"}};
  return {Notice{notice::kDocumentSkipped, std::nullopt, "skipped a document that has no `kind`"}};
}

}  // namespace

Skipped skipDocument(const json::Value& object, std::string_view kind) {
  const std::string_view apiVersion = textOfMember(object, "apiVersion");
  const std::string_view group = apiGroupOf(apiVersion);
  if (isKustomization(object, kind, group)) {
    return {Notice{notice::kInputIncomplete, std::nullopt,
                   "this is a kustomization, which must be rendered first: give its folder with -k"}};
  }
  if (kind.empty()) return skipWithoutKind(object);
  const std::optional<json::Value> metadata = memberOf(object, "metadata");
  const bool hasName = metadata && !textOfMember(*metadata, "name").empty();
  const bool isEmptyList = kind.ends_with("List") && !hasName;
  Skipped skipped{.description = isEmptyList ? "" : describeObject(object, kind),
                  .hasUid = metadata && !textOfMember(*metadata, "uid").empty(),
                  .ref = isEmptyList ? ObjectRef() : refOf(object, kind),
                  .group = std::string(group)};
  const auto addNotice = [&](const std::string& rest) {
    skipped.notice = {notice::kUnknownKind, refOf(object, kind),
                      describeObject(object, kind) + " is of a kind that Allot doesn't know, so " + rest};
  };
  if (const std::string meant = likelyMeantType(kind, apiVersion); !meant.empty()) {
    addNotice(fmt::format("it is skipped; did you mean `{}`?", meant));
    skipped.hasUid = false;  // No cluster has served it like this, so it was edited.
  } else if (!onlyDescribesContainers(kind, group) && holdsContainers(object, "", "", false)) {
    addNotice("its containers aren't counted");
  }
  return skipped;
}

}  // namespace allot
