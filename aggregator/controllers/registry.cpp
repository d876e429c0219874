#include "aggregator/controllers/registry.h"

#include <algorithm>

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/controllers/apply.h"
#include "aggregator/store/records/registrations.h"
#include "core/accounting/extended.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"
#include "shared/model/names.h"

namespace allot {
namespace {

/// example.com-ysj for example.com/ysj.
std::string chooseName(const Snapshot& snapshot, const std::string& resource) {
  std::vector<std::string> names;
  for (const Registration& known : snapshot.registrations) {
    if (known.resource == resource && !known.removed) names.push_back(known.name);
  }
  if (names.size() > 1)
    refuse("{} has several registrations ({}): name the one to change", resource, join(names, ", "));
  if (!names.empty()) return names.front();
  std::string name = lowercase(resource);
  std::ranges::replace_if(
      name, [](char c) { return c == '/' || c == '_'; }, '-');
  const bool taken = std::ranges::any_of(snapshot.registrations,
                                         [&](const auto& r) { return r.name == name && r.resource != resource; });
  return taken || !isDnsSubdomain(name) ? "resource-" + randomId() : name;
}

void guard(const Snapshot& before, Registry::Outcome& outcome, bool force) {
  auto found = shortfalls(before, outcome.after, outcome.resource);
  if (found.empty()) return;
  const auto nodes = std::ssize(found);
  found.resize(std::min<size_t>(found.size(), 3));
  const std::string text = fmt::format("{} would fall below what is requested on {}: {}", outcome.resource,
                                       counted(nodes, "node"), join(found, "; "));
  if (!force) fail(Fault::Conflict, "{}. Use --force to do it anyway", text);
  outcome.warnings.push_back(text);
}

void refuseIfFromFile(const Registration& registration) {
  if (registration.store == Store::File)
    fail(Fault::Conflict, "{} comes from a file: change it there", registration.name);
}

}  // namespace

Registry::Outcome Registry::add(Registration registration, Options options) {
  const std::lock_guard lock(mutex_);
  const Snapshot before = state_.snapshot();
  if (registration.name.empty()) registration.name = chooseName(before, registration.resource);
  if (!isDnsSubdomain(registration.name))
    refuse("name: {} must be lowercase letters, digits, '-' and '.'", quote(registration.name));
  registration.created = before.time;
  Outcome outcome{registration.resource, before};
  auto& all = outcome.after.registrations;
  if (const auto known = std::ranges::find(all, registration.name, &Registration::name); known == all.end()) {
    all.push_back(registration);
  } else {
    if (!options.dryRun) refuseIfFromFile(*known);
    if (!known->removed && known->error.empty() && known->resource != registration.resource) {
      fail(Fault::Conflict, "{} is the name of a registration of {}", known->name, known->resource);
    }
    if (!known->removed) registration.created = known->created;
    *known = registration;
  }
  guard(before, outcome, options.force);
  if (options.dryRun) return outcome;

  if (!cluster_ || !applyToCluster(registration)) {
    if (!lasting_) {
      refuse("{}: give --server{}", cluster_ ? "the cluster lacks the ExtendedResource CRD" : "files can't be changed",
             cluster_ ? ", or apply chart/crds" : " or --dry-run");
    }
    store(registration);
    if (cluster_)
      outcome.warnings.emplace_back(
          "the cluster lacks the ExtendedResource CRD, so this is kept in the aggregator's database");
  }
  outcome.after = state_.snapshot();
  return outcome;
}

Registry::Outcome Registry::remove(const std::string& what, Options options) {
  const std::lock_guard lock(mutex_);
  const Snapshot before = state_.snapshot();
  const bool byName = std::ranges::count(before.registrations, what, &Registration::name) > 0;
  Outcome outcome{byName ? "" : parseExtendedName(what), before};
  std::vector<Registration> doomed;
  for (Registration& known : outcome.after.registrations) {
    if ((byName ? known.name : known.resource) != what || std::exchange(known.removed, true)) continue;
    if (!options.dryRun) refuseIfFromFile(known);
    outcome.resource = known.resource;
    doomed.push_back(known);
  }
  if (doomed.empty()) outcome.warnings.push_back(what + " is not registered");
  const bool lingers = std::ranges::any_of(before.inventory->nodes,
                                           [&](const auto& node) { return node.second->state.owned.contains(what); });
  if (doomed.empty() && lingers && lasting_ && !before.registrationsListed) {
    // It was registered in a database that has been lost; a tombstone has the agents remove it.
    doomed.push_back({.name = chooseName(before, what), .resource = what, .store = Store::Database, .removed = true});
    outcome.after.registrations.push_back(doomed.back());
  }
  guard(before, outcome, options.force);
  if (options.dryRun) return outcome;

  for (const Registration& registration : doomed) {
    if (registration.store == Store::Cluster) {
      kube::Client client(cluster_);
      deleteObject(client, kRegistrations.path("", registration.name));
      state_.put(registration.name, std::shared_ptr<const Registration>());
    }
    if (!registration.resource.empty()) store(registration);
  }
  outcome.after = state_.snapshot();
  return outcome;
}

bool Registry::applyToCluster(const Registration& registration) {
  const std::string spec = json::objectText([&](json::Writer& out) {
    out.field("resource", registration.resource);
    out.field("quantity", formatQuantity(registration.amount));
    out.field("nodeSelector", registration.nodeSelector);
  });
  kube::Client client(cluster_);
  const auto stored = applySpec(client, kRegistrations, {.name = registration.name}, spec);
  if (!stored) return false;
  json::Parser parser;
  state_.put(registration.name, std::make_shared<const Registration>(readRegistration(parser.parse(*stored))));
  // One from before the CRD came must not come back when this object is deleted.
  Registration superseded = registration;
  superseded.removed = true;
  store(superseded);
  return true;
}

void Registry::store(Registration registration) {
  registration.store = Store::Database;
  std::vector<Registration> all;
  db_.transact([&] {
    history::saveRegistration(db_, registration);
    all = history::loadRegistrations(db_);
  });
  state_.setStoredRegistrations(std::move(all));
}

}  // namespace allot
