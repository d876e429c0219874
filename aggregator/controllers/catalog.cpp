#include "aggregator/controllers/catalog.h"

#include "aggregator/controllers/apply.h"
#include "aggregator/store/records/objects.h"
#include "core/model/kinds/domain.h"
#include "core/model/kinds/policy.h"
#include "core/model/kinds/schedule.h"
#include "shared/json/value.h"

namespace allot {

Catalog::Catalog(Caches& caches, history::Database& db, std::shared_ptr<kube::Cluster> cluster)
    : caches_(caches), db_(db), cluster_(std::move(cluster)) {
  if (cluster_) return;
  db_.read([&](history::Database& reader) {
    for (const auto& object : history::loadObjects(reader)) {
      try {
        publish(kFromDatabase, object, Store::Database);
      } catch (const Error& error) {
        reader.noteDamage(history::Damaged(error.what()));
      }
    }
    if (!reader.metDamage()) return;
    for (const std::string_view kind : {Policy::kKind, Domain::kKind, Schedule::kKind})
      caches_.ofKind(kind).setHealth(kFromDatabase, {Health::State::Failed, "the history file is damaged"});
  });
}

void Catalog::publish(std::string_view source, const std::string& object, Store store) {
  json::Parser parser;
  const json::Value root = parser.parse(object);
  const std::shared_ptr<Object> decoded = readObject(root, root["kind"].text());
  decoded->meta.store = store;
  caches_.ofKind(decoded->meta.kind).put(source, decoded);
}

ObjectPtr Catalog::find(const Meta& meta) {
  ObjectPtr known = caches_.ofKind(meta.kind).snapshot()->findAny(meta.ns, meta.name);
  if (known && known->meta.store == Store::File)
    fail(Fault::Conflict, "{} comes from a file: change it there", meta.key());
  return known;
}

void Catalog::put(const ApiResource& kind, const Object& given) {
  const std::lock_guard lock(mutex_);
  const ObjectPtr known = find(given.meta);
  Meta meta = given.meta;
  if (cluster_) {
    kube::Client client(cluster_);
    const auto stored = applySpec(client, kind, meta, meta.spec);
    if (!stored) fail(Fault::Conflict, "the cluster lacks the {} CRD: apply chart/crds", kind.kind);
    return publish(kind.path(), *stored, Store::Cluster);
  }
  meta.store = Store::Database;
  meta.created = known ? known->meta.created : now();
  const std::string object = objectOf(kind, meta, meta.spec);
  db_.transact([&] { history::saveObject(db_, meta.key(), object); });
  publish(kFromDatabase, object, Store::Database);
}

void Catalog::remove(const Meta& meta) {
  const std::lock_guard lock(mutex_);
  const ObjectPtr known = find(meta);
  if (!known) fail(Fault::NotFound, "there is no {}", meta.key());
  const ApiResource& actual = resourceOf(known->meta);
  if (cluster_) {
    kube::Client client(cluster_);
    deleteObject(client, actual.path(meta.ns, meta.name));
  } else {
    db_.transact([&] { history::saveObject(db_, meta.key(), ""); });
  }
  const std::string source = cluster_ ? actual.path() : std::string(kFromDatabase);
  caches_.ofKind(meta.kind).remove(source, meta.qualifiedName());
}

}  // namespace allot
