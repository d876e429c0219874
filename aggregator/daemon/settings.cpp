#include "aggregator/daemon/settings.h"

#include "shared/base/log.h"
#include "shared/program/flags.h"
#include "shared/program/process.h"

namespace allot::aggregator {

std::optional<Settings> readSettings(int argc, const char* const* argv) {
  Settings settings{.db = defaultStateFolder() + "/allot.db"};
  std::string listen = "127.0.0.1:7740", token, tokenFile;
  kube::ConfigChoice choice;
  bool noCluster = false;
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
  return settings;
}

}  // namespace allot::aggregator
