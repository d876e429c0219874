#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "shared/base/text.h"
#include "shared/base/time.h"

namespace allot {

/// Names one object. An object that is not namespaced has no `ns`, and a whole kind has no `name` either.
struct ObjectRef {
  std::string kind;
  std::string ns;
  std::string name;

  bool operator==(const ObjectRef&) const = default;
  /// NAMESPACE/NAME, or NAME.
  std::string qualifiedName() const { return ns.empty() ? name : ns + "/" + name; }
  /// KIND/NAMESPACE/NAME, KIND/NAME or KIND.
  std::string key() const { return name.empty() ? kind : kind + "/" + qualifiedName(); }
};

/// Empty for the core group.
inline std::string_view apiGroupOf(std::string_view apiVersion) {
  const size_t slash = apiVersion.find('/');
  return slash == std::string_view::npos ? "" : apiVersion.substr(0, slash);
}

/// Where an object is kept.
enum class Store { Cluster, Database, File };
inline std::string_view nameOf(Store store) {
  if (store == Store::Cluster) return "cluster";
  return store == Store::Database ? "database" : "file";
}

struct Meta {
  std::string kind;
  std::string ns;
  std::string name;
  std::string uid;
  std::string apiVersion;
  Time created;
  Store store = Store::Cluster;
  /// For Allot's own kinds, the spec and the status as they were written. The core never looks inside them.
  std::string spec;
  std::string status;
  /// Where this is set, an update that leaves it the same changes nothing that Allot uses.
  std::string fingerprint;

  /// An object from a manifest was never created. It is dated to the end of time, so that every real one is older.
  bool wasCreated() const { return created < Time::max() - 48h; }
  ObjectRef ref() const { return {kind, ns, name}; }
  std::string qualifiedName() const { return ns.empty() ? name : ns + "/" + name; }
  std::string key() const { return kind + "/" + qualifiedName(); }
};

/// The base of every kind in core/model/kinds. Each of them names itself in a static member `kKind`, and an Object
/// whose `meta.kind` has that name is of that type, unless it has an `error`.
struct Object {
  Meta meta;
  std::string error;  ///< Why its spec can't be used. Only Allot's own kinds are kept in that state.
};
using ObjectPtr = std::shared_ptr<const Object>;

/// `object` as a `Kind`. Null where it is of another kind, or can't be used.
template <class Kind>
const Kind* as(const Object& object) {
  return object.meta.kind == Kind::kKind && object.error.empty() ? static_cast<const Kind*>(&object) : nullptr;
}

template <class Kind>
std::vector<ObjectPtr> shareEach(std::vector<Kind> objects) {
  std::vector<ObjectPtr> shared;
  shared.reserve(objects.size());
  for (Kind& object : objects) shared.push_back(std::make_shared<const Kind>(std::move(object)));
  return shared;
}

/// Whether `wanted` is empty, or names this workload as NAME, or as KIND/NAME in any case.
inline bool isWorkload(std::string_view kind, std::string_view name, std::string_view wanted) {
  if (wanted.empty() || name == wanted) return true;
  const bool sameLength = kind.size() + 1 + name.size() == wanted.size();
  return sameLength && lowercase(std::string(kind).append("/").append(name)) == lowercase(wanted);
}

/// Whether the objects of namespace `a` come before those of `b`, in a list that is sorted by NAMESPACE/NAME.
inline bool namespaceBefore(std::string_view a, std::string_view b) {
  const size_t common = std::min(a.size(), b.size());
  if (const int order = a.substr(0, common).compare(b.substr(0, common)); order != 0) return order < 0;
  if (a.size() == b.size()) return false;
  if (a.size() < b.size()) return '/' <= static_cast<unsigned char>(b[common]);
  return static_cast<unsigned char>(a[common]) < '/';
}

}  // namespace allot
