#include "aggregator/controllers/catalog.h"

#include "aggregator/controllers/apply.h"
#include "aggregator/store/records/objects.h"
#include "shared/json/value.h"

namespace allot {

static const std::string kDatabase = "database";

/// A cluster's collection holds one kind, and the database all of them.
static std::string keyIn(const std::string& source, const Meta& meta) {
  return source == kDatabase ? meta.key() : meta.qualifiedName();
}

Catalog::Catalog(State& state, history::Database& db, std::shared_ptr<kube::Cluster> cluster)
    : state_(state), db_(db), cluster_(std::move(cluster)) {
  if (cluster_) return;
  db_.transact([&] {
    for (const auto& object : history::loadObjects(db_)) publish(kDatabase, object, Store::Database);
  });
}

void Catalog::publish(const std::string& source, const std::string& object, Store store) {
  json::Parser parser;
  const json::Value root = parser.parse(object);
  auto rule = std::make_shared<Rule>(readRule(root, root["kind"].text()));
  rule->meta.store = store;
  state_.putRule(source, keyIn(source, rule->meta), rule);
}

RulePtr Catalog::find(const Meta& meta) {
  const auto rules = state_.snapshotOfRules().rules;
  const RulePtr* known = lookup(rules->all, meta.key());
  if (known != nullptr && (*known)->meta.store == Store::File)
    fail(Fault::Conflict, "{} comes from a file: change it there", meta.key());
  return known == nullptr ? nullptr : *known;
}

void Catalog::put(const RuleKind& kind, const Rule& rule) {
  const std::lock_guard lock(mutex_);
  const RulePtr known = find(rule.meta);
  Meta meta = rule.meta;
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
  publish(kDatabase, object, Store::Database);
}

void Catalog::remove(const Meta& meta) {
  const std::lock_guard lock(mutex_);
  const RulePtr known = find(meta);
  if (!known) fail(Fault::NotFound, "there is no {}", meta.key());
  const RuleKind& actual = kindOf(known->meta);
  if (cluster_) {
    kube::Client client(cluster_);
    deleteObject(client, actual.path(meta.ns, meta.name));
  } else {
    db_.transact([&] { history::saveObject(db_, meta.key(), ""); });
  }
  const std::string source = cluster_ ? actual.path() : kDatabase;
  state_.putRule(source, keyIn(source, meta), nullptr);
}

}  // namespace allot
