#include "aggregator/daemon/settings.h"

#include "aggregator/daemon/notify_flags.h"
#include "core/scaling/calendar.h"
#include "shared/base/log.h"
#include "shared/model/names.h"
#include "shared/model/quantity.h"
#include "shared/program/flags.h"
#include "shared/program/process.h"

namespace allot::aggregator {

namespace {

void declareHistory(Flags& flags, Settings& settings) {
  flags.duration("--retention", settings.historyLimits.retention, 1min, "How long history is kept");
  flags.parsed(
      "--max-disk",
      [&](const std::string& text) {
        settings.historyLimits.maxDisk = Bytes(Quantity::parse(text).amount(kMemory).value);
        if (settings.historyLimits.maxDisk < Bytes(1 << 20)) refuse("{} is less than the least, 1Mi", quote(text));
      },
      "The history file's largest size, such as 20Gi; the oldest detail goes first");
}

void declareRemoteStore(Flags& flags, remote::Store& store) {
  flags.parsed(
      "--remote-write", [&](const std::string& url) { store.write = remote::parseUrl(url); },
      "URL to which history is also sent, by Prometheus' remote write");
  flags.parsed(
      "--remote-read", [&](const std::string& url) { store.read = remote::parseUrl(url); },
      "That store's URL up to /api/v1/query_range, for history older than the file's");
  flags.parsed(
      "--remote-labels",
      [&](const std::string& list) {
        for (const auto label : split(list, ',')) store.labels.insert(remote::parseLabel(trim(label)));
      },
      "Labels that tell this cluster's history from others' there, such as cluster=prod");
  flags.text("--remote-token-file", store.credentials.tokenFile, "File that holds that store's bearer token");
  flags.text("--remote-username", store.username, "The user name for that store's basic authentication");
  flags.text("--remote-password-file", store.passwordFile, "File that holds that user's password");
  flags.list("--remote-header", store.headers, "A header for each request to that store, such as X-Scope-OrgID:prod");
  flags.text("--remote-ca-file", store.credentials.caFile, "PEM file with the authority of that store's certificate");
}

void enforce(Settings& settings, const std::vector<std::string>& lists) {
  static const ByName<bool Settings::*> kSwitches{{"placement", &Settings::enforcePlacement},
                                                  {"scaling", &Settings::enforceScaling},
                                                  {"domains", &Settings::enforceDomains},
                                                  {"sizing", &Settings::enforceSizing}};
  for (const auto& list : lists) {
    for (const auto what : split(list, ',')) {
      bool Settings::*const* flag = lookup(kSwitches, what);
      if (flag == nullptr) refuse("--enforce: {} must be placement, scaling, domains or sizing", quote(what));
      settings.** flag = true;
    }
  }
  if (!lists.empty() && !settings.cluster) refuse("--enforce needs a cluster: give --kubeconfig, or run in a pod");
  if (settings.replaceWaitingPods && !settings.enforcePlacement)
    refuse("--replace-waiting-pods needs --enforce placement");
}

void checkAccess(const Settings& settings, const std::string& listen, bool plainHttp) {
  if (settings.certificateFile.empty() != settings.keyFile.empty()) refuse("give both --tls-cert and --tls-key");
  if (settings.access.kubernetes && !settings.cluster)
    refuse("--kubernetes-auth needs a cluster: give --kubeconfig, or run in a pod");
  if (settings.authorityFile.empty() != settings.authorityConfigMap.empty())
    refuse("give both --publish-ca and --publish-ca-to");
  if (!settings.authorityFile.empty() && !settings.cluster)
    refuse("--publish-ca needs a cluster: give --kubeconfig, or run in a pod");
  if (settings.listen.loopback) return;
  if (settings.access.open())
    refuse("--listen: {} is open to the network, so it needs --tokens, --token-file or --kubernetes-auth", listen);
  if (settings.certificateFile.empty() && !plainHttp)
    refuse("--listen: {} is open to the network, so it needs --tls-cert and --tls-key, or else --allow-plain-http",
           listen);
}

}  // namespace

std::optional<Settings> readSettings(int argc, const char* const* argv) {
  Settings settings{.db = defaultStateFolder() + "/allot.db"};
  std::string listen = "127.0.0.1:7740";
  kube::ConfigChoice choice;
  bool noCluster = false, plainHttp = false;
  std::vector<std::string> enforced;
  std::string webhookListen = ":7743";
  if (const auto own = tryReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace"))
    settings.ownNamespace = trim(*own);
  Flags flags("allot-aggregator", "Joins agents' reports with Kubernetes, keeps history, and serves both over HTTP.");
  flags.text("--listen", listen, "Address to serve on; any but loopback needs TLS and tokens");
  flags.text("--tls-cert", settings.certificateFile, "PEM file with the certificate; reread as it changes");
  flags.text("--tls-key", settings.keyFile, "PEM file with its key");
  flags.text("--publish-ca", settings.authorityFile, "PEM file with its authority, to copy to a ConfigMap for the CLI");
  flags.text("--publish-ca-to", settings.authorityConfigMap, "That ConfigMap, in --own-namespace");
  flags.toggle("--allow-plain-http", plainHttp, "Serve the network without TLS, as behind a proxy that adds it");
  flags.text("--token", settings.access.tokens.token, "One administrator's token");
  flags.text("--token-file", settings.access.tokens.tokenFile, "File that holds that token; reread as it changes");
  flags.text("--tokens", settings.access.tokens.listFile, "File with lines of ROLE NAME TOKEN; reread as it changes");
  flags.toggle("--kubernetes-auth", settings.access.kubernetes,
               "Let Kubernetes say who callers are and what they may do");
  flags.duration("--request-timeout", settings.requestTimeout, 1s,
                 "How long a request that changes nothing may take; callers may ask for less");
  flags.text("--db", settings.db, "SQLite file for history");
  declareHistory(flags, settings);
  declareRemoteStore(flags, settings.remote);
  NotifyFlags notifyFlags(flags);
  flags.text("--kubeconfig", choice.kubeconfig, "The cluster to watch [KUBECONFIG, or the pod's account]");
  flags.text("--context", choice.context, "The kubeconfig's context");
  flags.list("-f,--filename", settings.files, "Read nodes and pods from this file, folder or -, not from a cluster");
  flags.text("--scheduler-config", settings.schedulerConfig, "File with the cluster's KubeSchedulerConfiguration");
  flags.toggle("--no-cluster", noCluster, "Serve plain hosts only, even where a cluster is at hand");
  flags.toggle("--emit-events", settings.emitEvents, "Leave a Kubernetes Event on the pod of each kill");
  flags.list("--enforce", enforced, "Act on the cluster: placement, scaling, domains, sizing");
  flags.text("--time-zone", settings.timeZone, "For schedules that name none");
  flags.toggle("--nodes-autoscale", settings.nodesAutoscale,
               "Something unseen adds nodes, so a firing that needs some is no warning");
  flags.toggle("--replace-waiting-pods", settings.replaceWaitingPods,
               "Delete a Pending pod whose replacement would get another subset");
  flags.text("--webhook-cert", settings.webhookCertificateFile,
             "PEM file with the admission webhook's certificate; switches it on");
  flags.text("--webhook-key", settings.webhookKeyFile, "PEM file with its key");
  flags.text("--webhook-listen", webhookListen, "Address of the webhook");
  flags.text("--own-namespace", settings.ownNamespace, "Holds the Lease; its pods are never gated or confined");
  flags.toggle("--leader-elect", settings.leaderElect, "Act only while holding a Lease, so that replicas can stand by");
  flags.text("--lease-name", settings.leaseName, "The name of that Lease");
  flags.toggle("--vendor-crds", settings.vendorCrds,
               "Also watch the policies and schedules of other vendors' API groups");
  flags.parsed("--log-level", log::setLevel, "debug, info, warning, error or off", "info");
  flags.acceptEnvironmentAndFile();
  if (!flags.parse(argc, argv)) return std::nullopt;

  settings.listen = within("--listen", [&] { return http::parseListenAddress(listen); });
  if (!settings.files.empty() && !choice.kubeconfig.empty()) refuse("give -f or --kubeconfig, not both");
  if (settings.files.empty() && !noCluster) settings.cluster = kube::findConfig(choice);
  if (settings.emitEvents && !settings.cluster)
    refuse("--emit-events needs a cluster: give --kubeconfig, or run in a pod");
  enforce(settings, enforced);
  within("--time-zone", [&] { findZone(settings.timeZone); });
  if (settings.webhookCertificateFile.empty() != settings.webhookKeyFile.empty())
    refuse("give both --webhook-cert and --webhook-key");
  if (!settings.webhookCertificateFile.empty())
    settings.webhookListen = within("--webhook-listen", [&] { return http::parseListenAddress(webhookListen); });
  if (settings.replaceWaitingPods && !settings.webhookListen)
    refuse("--replace-waiting-pods needs the webhook: give --webhook-cert");
  settings.access.vendors = settings.vendorCrds;
  checkAccess(settings, listen, plainHttp);
  remote::checkSettings(settings.remote);
  settings.notify = notifyFlags.settings((settings.certificateFile.empty() ? "http://" : "https://") +
                                         (listen.starts_with(':') ? "localhost" + listen : listen));
  if (settings.leaderElect && !settings.cluster)
    refuse("--leader-elect needs a cluster: give --kubeconfig, or run in a pod");
  if (!isDnsSubdomain(settings.leaseName)) refuse("--lease-name: must be lowercase letters, digits, '-' and '.'");
  return settings;
}

}  // namespace allot::aggregator
