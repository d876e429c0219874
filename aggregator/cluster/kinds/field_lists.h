#pragma once

#include <string_view>
#include <vector>

#include "shared/json/value.h"
#include "shared/json/writer.h"

// Says which fields of an object history keeps.
//
// History ends up in backups, so nothing that may hold a secret belongs in these lists: no environment, no command or
// arguments, and no annotation but by name. Neither does a field that changes with every write, such as
// resourceVersion, because each change stores the object again.
namespace allot::stored {

using Test = bool (*)(const json::Value&);

/// A member of an object. If it is a list, the rest describes each of its items.
struct Field {
  Field(const char* itsName) : name(itsName) {}
  Field(std::string_view itsName) : name(itsName) {}

  std::string_view name;
  bool whole = true;
  std::vector<Field> members;   ///< Those that are kept, unless it is kept whole.
  Test keepItem = nullptr;      ///< Which items of a list are kept. Null keeps all.
  Test keepIfParent = nullptr;  ///< Asked about the object that holds it. Null keeps it.
  void (*addMembers)(json::Writer&, const json::Value&) = nullptr;  ///< Writes members that are derived from it.
};
using Fields = std::vector<Field>;

/// Keeps only `members` of it. Without any, it only shows that the field is there.
Field partOf(std::string_view name, Fields members, Test keepItem = nullptr);
Field onlyIf(Test keepIfParent, Field field);

/// What every kind's metadata keeps, and `more`.
Field metadata(Fields more = {});
/// Who last wrote the spec, or one of `specFields` in it.
Field managedFields(Fields specFields);
Field ownerReferences();
/// Those that accept findings, and `more`.
Field annotations(Fields more = {});

Fields node();
Fields pod();
/// As `pod`, with what admission reads.
Fields podTemplate();
/// The spec of a PersistentVolumeClaim.
Field claimSpec();
Field claimTemplate(std::string_view name);

}  // namespace allot::stored
