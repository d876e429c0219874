#pragma once

#include "aggregator/cluster/files/specs.h"
#include "core/model/gaps.h"
#include "core/model/object.h"
#include "shared/json/value.h"

// History keeps what Allot could not see as specs too, so that a past moment is no more certain than it was then.
namespace allot {

/// The source of one spec for each collection that is watched.
constexpr std::string_view kFromListHealth = "health";
/// The kind of the spec that stands in for an object which could not be decoded.
constexpr std::string_view kLeftOutKind = "LeftOut";

struct ListHealthRecord {
  std::string kind;
  std::string path;
  Health health;
};

/// The cause of a failure is not kept, because it may quote anything.
Spec specOfListHealth(const ListHealthRecord& record);
ListHealthRecord readListHealth(const json::Value& stored);

Spec specOfLeftOut(const ObjectRef& object, std::string key);

}  // namespace allot
