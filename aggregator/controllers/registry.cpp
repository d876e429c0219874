#include "aggregator/controllers/registry.h"

#include <algorithm>

#include "aggregator/cluster/kinds/kinds.h"
#include "aggregator/controllers/apply.h"
#include "aggregator/store/records/registrations.h"
#include "core/accounting/extended.h"
#include "core/model/notice_codes.h"
#include "shared/json/value.h"
#include "shared/model/names.h"

namespace allot {
namespace {

/// example.com-ysj for example.com/ysj.
std::string chooseName(const Snapshot& snapshot, const std::string& resource) {
  std::vector<std::string> names;
  for (const Registration& known : snapshot.all<Registration>().seenSoFar()) {
    if (known.resource == resource && !known.removed) names.push_back(known.meta.name);
  }
  if (names.size() > 1)
    refuse("{} has several registrations ({}): name the one to change", resource, join(names, ", "));
  if (!names.empty()) return names.front();
  std::string name = lowercase(resource);
  std::ranges::replace_if(
      name, [](char c) { return c == '/' || c == '_'; }, '-');
  const bool taken = std::ranges::any_of(snapshot.all<Registration>().seenSoFar(),
                                         [&](const auto& r) { return r.meta.name == name && r.resource != resource; });
  return taken || !isDnsSubdomain(name) ? "resource-" + randomId() : name;
}

void checkAgainstRequests(const Snapshot& before, Registry::Outcome& outcome, bool force) {
  auto found = shortfalls(before, outcome.after, outcome.resource);
  if (found.empty()) return;
  const auto nodes = std::ssize(found);
  found.resize(std::min<size_t>(found.size(), 3));
  const std::string text = fmt::format("{} would fall below what is requested on {}: {}", outcome.resource,
                                       counted(nodes, "node"), join(found, "; "));
  if (!force) throw Error(Fault::Conflict, text, {.reason = std::string(notice::kBelowRequests.name)});
  outcome.warnings.push_back({notice::kBelowRequests, std::nullopt, text});
}

void refuseIfFromFile(const Object& registration) {
  if (registration.meta.store == Store::File)
    fail(Fault::Conflict, "{} comes from a file: change it there", registration.meta.name);
}

}  // namespace

Registry::Outcome Registry::add(Registration registration, Options options) {
  const std::lock_guard lock(mutex_);
  const Snapshot before = caches_.snapshot();
  if (registration.meta.name.empty()) registration.meta.name = chooseName(before, registration.resource);
  if (!isDnsSubdomain(registration.meta.name))
    refuse("name: {} must be lowercase letters, digits, '-' and '.'", quote(registration.meta.name));
  registration.meta.created = before.time;
  Outcome outcome{registration.resource, before};
  if (const ObjectPtr known = before.kindNamed(Registration::kKind).findAny("", registration.meta.name)) {
    if (!options.dryRun) refuseIfFromFile(*known);
    const Registration* usable = as<Registration>(*known);
    const bool removed = usable != nullptr && usable->removed;
    if (usable != nullptr && !removed && usable->resource != registration.resource) {
      fail(Fault::Conflict, "{} is the name of a registration of {}", known->meta.name, usable->resource);
    }
    if (!removed) registration.meta.created = known->meta.created;
  }
  outcome.after.putObjects({std::make_shared<const Registration>(registration)});
  checkAgainstRequests(before, outcome, options.force);
  if (options.dryRun) return outcome;

  if (!cluster_ || !applyToCluster(registration)) {
    if (!persistent_) {
      refuse("{}: give --server{}", cluster_ ? "the cluster lacks the ExtendedResource CRD" : "files can't be changed",
             cluster_ ? ", or apply chart/crds" : " or --dry-run");
    }
    store(registration);
    if (cluster_)
      outcome.warnings.push_back(
          {notice::kCrdMissing, std::nullopt,
           "the cluster lacks the ExtendedResource CRD, so this is kept in the aggregator's database"});
  }
  outcome.after = caches_.snapshot();
  return outcome;
}

Registry::Outcome Registry::remove(const std::string& what, Options options) {
  const std::lock_guard lock(mutex_);
  const Snapshot before = caches_.snapshot();
  const ObjectPtr named = before.kindNamed(Registration::kKind).findAny("", what);
  Outcome outcome{named ? "" : parseExtendedName(what), before};
  std::vector<Registration> toRemove;
  for (const Registration* known : registrationsOf(before)) {
    if ((named ? known->meta.name : known->resource) == what && !known->removed) toRemove.push_back(*known);
  }
  if (named && !named->error.empty()) toRemove.emplace_back().meta = named->meta;
  for (Registration& known : toRemove) {
    if (!options.dryRun) refuseIfFromFile(known);
    outcome.resource = known.resource;
    known.removed = true;
  }
  if (toRemove.empty()) outcome.warnings.push_back({notice::kNotRegistered, std::nullopt, what + " is not registered"});
  const bool stillOnNodes =
      std::ranges::any_of(before.nodes(), [&](const auto& node) { return node.second->state.owned.contains(what); });
  if (toRemove.empty() && stillOnNodes && persistent_ && !registrationsAreListed(before)) {
    // It was registered in a database that has been lost; a tombstone has the agents remove it.
    toRemove.push_back({.resource = what, .removed = true});
    toRemove.back().meta = {
        .kind = std::string(Registration::kKind), .name = chooseName(before, what), .store = Store::Database};
  }
  outcome.after.putObjects(shareEach(toRemove));
  checkAgainstRequests(before, outcome, options.force);
  if (options.dryRun) return outcome;

  for (const Registration& registration : toRemove) {
    if (registration.meta.store == Store::Cluster) {
      kube::Client client(cluster_);
      deleteObject(client, kRegistrations.path("", registration.meta.name));
      caches_.ofKind(Registration::kKind).remove(kRegistrations.path(), registration.meta.name);
    }
    if (!registration.resource.empty()) store(registration);
  }
  outcome.after = caches_.snapshot();
  return outcome;
}

bool Registry::applyToCluster(const Registration& registration) {
  kube::Client client(cluster_);
  const auto stored = applySpec(client, kRegistrations, {.name = registration.meta.name}, specOf(registration));
  if (!stored) return false;
  json::Parser parser;
  caches_.ofKind(Registration::kKind)
      .put(kRegistrations.path(), readObject(parser.parse(*stored), Registration::kKind));
  // One from before the CRD came must not come back when this object is deleted.
  Registration superseded = registration;
  superseded.removed = true;
  store(superseded);
  return true;
}

void Registry::store(Registration registration) {
  registration.meta.store = Store::Database;
  std::vector<Registration> all;
  db_.transact([&] {
    history::saveRegistration(db_, registration);
    all = history::loadRegistrations(db_);
  });
  caches_.ofKind(Registration::kKind).replace(kFromRegistrationTable, shareEach(std::move(all)));
}

}  // namespace allot
