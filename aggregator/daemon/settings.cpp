#include "aggregator/daemon/settings.h"

#include "aggregator/scaling/calendar.h"
#include "shared/base/log.h"
#include "shared/program/flags.h"
#include "shared/program/process.h"

namespace allot::aggregator {

namespace {

void enforce(Settings& settings, const std::vector<std::string>& lists) {
  for (const auto& list : lists) {
    for (const auto what : split(list, ',')) {
      if (what != "placement" && what != "scaling" && what != "domains")
        refuse("--enforce: {} must be placement, scaling or domains", quote(what));
      (what == "placement" ? settings.enforcePlacement
       : what == "scaling" ? settings.enforceScaling
                           : settings.enforceDomains) = true;
    }
  }
  if (!lists.empty() && !settings.cluster) refuse("--enforce needs a cluster: give --kubeconfig, or run in a pod");
  if (settings.replaceWaitingPods && !settings.enforcePlacement)
    refuse("--replace-waiting-pods needs --enforce placement");
}

}  // namespace

std::optional<Settings> readSettings(int argc, const char* const* argv) {
  Settings settings{.db = defaultStateFolder() + "/allot.db"};
  std::string listen = "127.0.0.1:7740", token, tokenFile;
  kube::ConfigChoice choice;
  bool noCluster = false;
  std::vector<std::string> enforced;
  std::string webhookListen = ":7743", certificateFile, keyFile;
  if (const auto own = tryReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace"))
    settings.ownNamespace = trim(*own);
  Flags flags("allot-aggregator", "Joins agents' reports with Kubernetes, keeps history, and serves both over HTTP.");
  flags.text("--listen", listen, "Address to serve on; any but loopback needs a token");
  flags.text("--token", token, "What clients and agents must present");
  flags.text("--token-file", tokenFile, "File that holds the token");
  flags.text("--db", settings.db, "SQLite file for history");
  flags.duration("--retention", settings.retention, 1min, "How long history is kept");
  flags.text("--kubeconfig", choice.kubeconfig, "The cluster to watch [KUBECONFIG, or the pod's account]");
  flags.text("--context", choice.context, "The kubeconfig's context");
  flags.list("-f,--filename", settings.files, "Read nodes and pods from this file, folder or -, not from a cluster");
  flags.toggle("--no-cluster", noCluster, "Serve plain hosts only, even where a cluster is at hand");
  flags.toggle("--emit-events", settings.emitEvents, "Leave a Kubernetes Event on the pod of each kill");
  flags.list("--enforce", enforced, "Act on the cluster: placement, scaling, domains");
  flags.text("--time-zone", settings.timeZone, "For schedules that name none");
  flags.toggle("--nodes-autoscale", settings.nodesAutoscale,
               "Something unseen adds nodes, so a firing that needs some is no warning");
  flags.toggle("--replace-waiting-pods", settings.replaceWaitingPods,
               "Delete a Pending pod whose replacement would get another subset");
  flags.text("--webhook-cert", certificateFile, "PEM file with the admission webhook's certificate; switches it on");
  flags.text("--webhook-key", keyFile, "PEM file with its key");
  flags.text("--webhook-listen", webhookListen, "Address of the webhook");
  flags.text("--own-namespace", settings.ownNamespace, "Its pods are never gated or confined");
  flags.toggle("--vendor-crds", settings.vendorCrds,
               "Also watch the policies and schedules of other vendors' API groups");
  flags.parsed("--log-level", log::setLevel, "debug, info, warning, error or off", "info");
  flags.acceptEnvironmentAndFile();
  if (!flags.parse(argc, argv)) return std::nullopt;

  settings.listen = within("--listen", [&] { return http::parseListenAddress(listen); });
  settings.token = chooseToken(token, tokenFile);
  if (!settings.listen.loopback && settings.token.empty()) {
    refuse("--listen: {} is open to the network, so it needs a token: give --token-file or ALLOT_TOKEN", listen);
  }
  if (!settings.files.empty() && !choice.kubeconfig.empty()) refuse("give -f or --kubeconfig, not both");
  if (settings.files.empty() && !noCluster) settings.cluster = kube::findConfig(choice);
  if (settings.emitEvents && !settings.cluster)
    refuse("--emit-events needs a cluster: give --kubeconfig, or run in a pod");
  enforce(settings, enforced);
  within("--time-zone", [&] { findZone(settings.timeZone); });
  if (certificateFile.empty() != keyFile.empty()) refuse("give both --webhook-cert and --webhook-key");
  if (settings.replaceWaitingPods && certificateFile.empty())
    refuse("--replace-waiting-pods needs the webhook: give --webhook-cert");
  if (!certificateFile.empty()) {
    settings.webhookListen = within("--webhook-listen", [&] { return http::parseListenAddress(webhookListen); });
    settings.webhookCertificate = readFile(certificateFile);
    settings.webhookKey = readFile(keyFile);
  }
  return settings;
}

}  // namespace allot::aggregator
