#pragma once

#include <span>

#include "aggregator/cluster/decode/api_resource.h"
#include "aggregator/cluster/kinds/field_lists.h"

namespace allot {

/// All that the aggregator knows about one kind other than Node and Pod.
struct KindDefinition {
  ApiResource resource;
  /// Makes the typed object, and gives it `meta`. Throws, naming the field.
  std::shared_ptr<Object> (*decode)(const json::Value& object, Meta meta);
  stored::Fields stored;  ///< What history keeps of it.
  bool namespaced = true;
  bool named = true;  ///< False for a kind that has no `metadata`.
  /// One of Allot's own kinds. An object with a bad spec is kept, with its error, so that it can be reported.
  bool own = false;
  bool watched = true;
  /// The database stands in for a missing CRD. So a failing list is no warning, and a 404 removes nothing.
  bool optionalCrd = false;
  /// Picks the cluster's objects that no answer needs. They are neither kept in memory nor recorded.
  stored::Test isIrrelevant = nullptr;
};

/// All kinds. A new kind is a struct in core/model/kinds, a decoder, and an entry in one of the lists of groups.h.
std::span<const KindDefinition> kindDefinitions();
/// Null for a kind that is not in the list.
const KindDefinition* findKind(std::string_view kind);

/// Where a policy, domain or schedule is served. That may be in a vendor's API group.
const ApiResource& resourceOf(const Meta& meta);
std::string pathOf(const Meta& meta);

/// `kind` must be in the list. An object of our own with a bad spec comes back with its `error`; other failures throw.
std::shared_ptr<Object> readObject(const json::Value& object, std::string_view kind,
                                   std::string_view defaultNamespace = "default");

}  // namespace allot
