#include "aggregator/cluster/kinds/stored_fields.h"

#include <algorithm>
#include <vector>

#include "aggregator/cluster/kinds/kinds.h"
#include "shared/json/writer.h"

namespace allot {
namespace {

using json::Value;
using stored::Field;
using stored::Fields;

ByName<Fields> fieldsByKind() {
  ByName<Fields> kinds{{"Pod", stored::pod()}, {"Node", stored::node()}};
  for (const KindDefinition& definition : kindDefinitions()) kinds.emplace(definition.resource.kind, definition.stored);
  return kinds;
}

void writeField(json::Writer& out, const Value& value, const Field& field);

void writeMembers(json::Writer& out, const Value& object, const Fields& fields) {
  for (const auto& [name, value] : object.members()) {
    const auto field = std::ranges::find(fields, name, &Field::name);
    if (field == fields.end() || !value) continue;
    if (field->keepIfParent == nullptr || field->keepIfParent(object)) writeField(out.key(name), value, *field);
  }
}

void writeField(json::Writer& out, const Value& value, const Field& field) {
  const Value::Type type = value.type();
  if (field.whole && type == Value::Type::String) {
    out.value(value.text());  // This is quicker than `dump`.
  } else if (field.whole) {
    out.raw(value.dump());
  } else if (type == Value::Type::Array) {
    out.array([&] {
      for (const Value& item : value.items()) {
        if (field.keepItem == nullptr || field.keepItem(item)) writeField(out, item, field);
      }
    });
  } else {
    // A value of the wrong type is not kept, since nobody knows what it holds.
    out.object([&] {
      if (type != Value::Type::Object) return;
      writeMembers(out, value, field.members);
      if (field.addMembers != nullptr) field.addMembers(out, value);
    });
  }
}

}  // namespace

std::string storedFieldsOf(const Value& object, std::string_view kind) {
  static const ByName<Fields> kFieldsByKind = fieldsByKind();
  static const Fields kOfOtherKinds{"apiVersion", stored::metadata()};
  const Fields* fields = lookup(kFieldsByKind, kind);
  return json::objectText(
      [&](json::Writer& out) { writeMembers(out, object, fields == nullptr ? kOfOtherKinds : *fields); });
}

}  // namespace allot
