#include "aggregator/cluster/kinds/field_lists.h"

#include "core/model/acceptance.h"

namespace allot::stored {
namespace {

bool isUnnamed(const json::Value& metadata) { return !metadata["name"]; }
bool managesSpec(const json::Value& entry) { return static_cast<bool>(entry["fieldsV1"]["f:spec"]); }

}  // namespace

Field partOf(std::string_view name, Fields members, Test keepItem) {
  Field field(name);
  field.whole = false;
  field.members = std::move(members);
  field.keepItem = keepItem;
  return field;
}

Field onlyIf(Test keepIfParent, Field field) {
  field.keepIfParent = keepIfParent;
  return field;
}

Field metadata(Fields more) {
  more.insert(more.end(), {"name", onlyIf(isUnnamed, "generateName"), "namespace", "uid", "creationTimestamp"});
  return partOf("metadata", std::move(more));
}

Field managedFields(Fields specFields) {
  return partOf("managedFields", {"manager", "time", partOf("fieldsV1", {partOf("f:spec", std::move(specFields))})},
                managesSpec);
}

Field annotations(Fields more) {
  more.insert(more.end(), {kAcceptAnnotation, kAcceptReasonAnnotation, kAcceptUntilAnnotation});
  return partOf("annotations", std::move(more));
}

Field ownerReferences() { return partOf("ownerReferences", {"kind", "name", "controller"}); }

}  // namespace allot::stored
