#include "cli/doctor/doctor.h"

#include <array>

#include "cli/doctor/examined.h"
#include "cli/session/destination.h"
#include "cli/session/supervisor.h"
#include "shared/base/cancellation.h"

namespace allot::cli {
namespace {

class Examination {
 public:
  Examination(Examined& examined, Supervisor& supervisor) : examined_(examined), supervisor_(supervisor) {}

  Diagnoses run() && {
    for (Replica& replica : examined_.replicas) runOn(replica, "aggregator", checkAggregator);
    runOnEach("rights", checkOwnRights);
    run("rights", [&](Diagnoses& found) { checkAllotsRights(examined_, found); });
    runOnEach("agents", checkAgents);
    runOnEach("kernel-log", checkKernelLog);
    run("webhook", [&](Diagnoses& found) { checkWebhook(examined_, found); });
    runOnEach("clock", checkClocks);
    runOnEach("disk", checkDisk);
    return std::move(all_);
  }

 private:
  using ReplicaCheck = void (*)(Examined&, Replica&, Diagnoses&);

  void run(const std::string& name, const std::function<void(Diagnoses&)>& check, const std::string& prefix = {}) {
    supervisor_.setActivity("Checking: " + name);
    Diagnoses found;
    try {
      check(found);
    } catch (const Error& error) {
      const bool refused = error.fault() == Fault::Forbidden;
      found.push_back(Diagnosis::unknown(error.what(), refused ? "Run this as a cluster administrator."
                                                               : "Mend the faults above, and run this again."));
    }
    for (Diagnosis& diagnosis : found) {
      diagnosis.check = name;
      diagnosis.message = prefix + diagnosis.message;
      all_.push_back(std::move(diagnosis));
    }
  }

  void runOn(Replica& replica, const std::string& name, ReplicaCheck check) {
    run(
        name, [&](Diagnoses& found) { check(examined_, replica, found); },
        examined_.replicas.size() > 1 ? replica.name + ": " : "");
  }

  void runOnEach(const std::string& name, ReplicaCheck check) {
    for (Replica& replica : examined_.replicas) {
      if (replica.isConnected()) runOn(replica, name, check);
    }
    if (examined_.connectedReplica() != nullptr) return;
    run(name, [](Diagnoses& /*found*/) { fail(Fault::Unreachable, "only the aggregator can tell"); });
  }

  Examined& examined_;
  Supervisor& supervisor_;
  Diagnoses all_;
};

/// Throws `error` unless it is the API server's word about the record.
Diagnosis diagnoseRecord(const Error& error) {
  const std::string install =
      "Install the chart, or upgrade it with connect.enabled=true. To check an aggregator elsewhere, give --server.";
  switch (error.fault()) {
    case Fault::NotFound:
      return Diagnosis::fault(
          fmt::format("this cluster has no ClusterRole {}, so the CLI finds no aggregator", kInstallationRecord),
          install);
    case Fault::Forbidden:
      return Diagnosis::unknown("either Allot is not installed, or you are in none of its connect.groups",
                                "Run this as a cluster administrator.");
    case Fault::BadInput:
      return Diagnosis::fault(error.what(), "Upgrade the chart, which writes it anew.");
    default:
      throw Error(error);
  }
}

Diagnoses examineCluster(const std::shared_ptr<kube::Cluster>& cluster, const Options& options,
                         Supervisor& supervisor) {
  kube::Client client(cluster);
  // A kubeconfig that doesn't work is no fault of the installation.
  client.send({.target = "/version"});
  Installation installation;
  try {
    installation = readInstallation(client);
  } catch (const Error& error) {
    Diagnosis diagnosis = diagnoseRecord(error);
    diagnosis.check = "installation";
    return {diagnosis};
  }
  Examined examined(cluster, installation, options.ns.empty() ? cluster->config().ns : options.ns);
  Diagnoses all = Examination(examined, supervisor).run();
  all.insert(all.begin(), {.state = Diagnosis::State::Ok,
                           .message = fmt::format("release {} in namespace {}", installation.release, installation.ns),
                           .check = "installation"});
  return all;
}

}  // namespace

void write(json::Writer& out, const Diagnosis& diagnosis) {
  constexpr std::array<std::string_view, 4> kStates{"ok", "fault", "unknown", "skipped"};
  out.object([&] {
    out.field("check", diagnosis.check);
    out.field("state", kStates.at(static_cast<size_t>(diagnosis.state)));
    out.field("message", diagnosis.message);
    out.fieldOrNull("remedy", diagnosis.remedy);
  });
}

Diagnoses examine(const Options& options) {
  if (options.namesFiles() || options.direct) refuse("doctor checks an installation: leave out -f, -k and --direct");
  Destination destination = chooseDestination(options);
  Supervisor supervisor("Checking", options.timeout);
  try {
    const CancellationScope scope(supervisor.deadline());
    if (destination.cluster) return examineCluster(destination.cluster, options, supervisor);
    Examined examined(std::move(destination.aggregator));
    examined.replicas.front().get("/api/v1/whoami");
    return Examination(examined, supervisor).run();
  } catch (const Cancelled&) {
    fail(Fault::Unreachable, "the deadline passed before all was checked; to allow more time, raise --timeout");
  }
}

}  // namespace allot::cli
