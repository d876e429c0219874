#include "agent/loop/settings.h"

#include <unistd.h>

#include <array>

#include "shared/base/error.h"
#include "shared/base/log.h"
#include "shared/model/extended.h"
#include "shared/model/quantity.h"
#include "shared/program/flags.h"
#include "shared/program/process.h"

namespace allot::agent {
namespace {

/// As the kubelet names its Node.
std::string hostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return lowercase(name.data());
}

void addResource(ByName<Amount>& resources, std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) refuse("{} must be NAME=AMOUNT, like example.com/dongle=4", quote(text));
  const std::string name = parseExtendedName(text.substr(0, equals));
  if (!resources.emplace(name, parseExtendedAmount(text.substr(equals + 1))).second) refuse("{} is given twice", name);
}

}  // namespace

std::optional<Settings> readSettings(int argc, const char* const* argv) {
  Settings settings{.node = hostName()};
  std::vector<std::string> servers;
  std::vector<std::string> resources;
  Flags flags("allot-agent", "Reads this node's cgroups, catches its OOM kills, and reports to the aggregator.");
  flags.list("--server", servers, "URL of an aggregator [http://127.0.0.1:7740]");
  flags.text("--token", settings.credentials.token, "The aggregator's token");
  flags.text("--token-file", settings.credentials.tokenFile, "File that holds the token; reread as it changes");
  flags.text("--ca-file", settings.credentials.caFile,
             "PEM file with the authority behind the aggregator's certificate");
  flags.text("--tls-server-name", settings.credentials.serverName, "The name in that certificate, if not the URL's");
  flags.text("--node-name", settings.node, "This node's name, as Kubernetes has it");
  flags.duration("--interval", settings.interval, 100ms, "Time between reports");
  flags.toggle("--once", settings.once, "Print one report and exit");
  flags.text("--cgroup-root", settings.cgroupRoot, "Where the host's /sys/fs/cgroup is mounted");
  flags.text("--log-dir", settings.logFolder, "Where the host's /var/log is mounted, for the names of pods");
  flags.text("--journal-dir", settings.journalFolder, "Where the host's journal is mounted, for systemd-oomd's kills");
  flags.toggle("--no-kernel-log", settings.noKernelLog, "Find OOM kills by the cgroups' counters alone");
  flags.text("--state-dir", settings.stateFolder,
             fmt::format("Folder for unsent reports [{}/agent-NODE]", defaultStateFolder()));
  flags.parsed(
      "--spool-limit",
      [&](const std::string& text) { settings.spoolLimit = Bytes(Quantity::parse(text).amount(kMemory).value); },
      "Most disk space for unsent reports", display(settings.spoolLimit));
  flags.list("--extended-resource", resources, "NAME=AMOUNT to keep in this Node's capacity");
  flags.text("--kubeconfig", settings.kubeconfig, "For extended resources [KUBECONFIG, or the pod's account]");
  flags.text("--listen", settings.listen,
             fmt::format("Address of /healthz, /readyz and /metrics, or off [{}]", kDefaultListen));
  flags.text("--tls-cert", settings.certificateFile, "PEM file with a certificate to serve those over HTTPS");
  flags.text("--tls-key", settings.keyFile, "PEM file with its key");
  flags.parsed("--log-level", log::setLevel, "debug, info, warning, error or off", "info");
  flags.acceptEnvironmentAndFile();
  if (!flags.parse(argc, argv)) return std::nullopt;

  if (settings.node.empty() || settings.node.size() > 253) refuse("--node-name: must be 1 to 253 characters");
  if (settings.interval > 1h) refuse("--interval: must be at most 1h");
  for (const auto& text : resources)
    within("--extended-resource", [&] { addResource(settings.extendedResources, text); });
  if (servers.empty() && resources.empty()) servers.emplace_back("http://127.0.0.1:7740");
  for (const auto& url : servers)
    settings.servers.push_back(within("--server", [&] { return http::parseOrigin(url); }));
  if (settings.certificateFile.empty() != settings.keyFile.empty()) refuse("give both --tls-cert and --tls-key");
  if (settings.stateFolder.empty())
    settings.stateFolder = defaultStateFolder() + "/agent-" + http::escape(settings.node);
  return settings;
}

}  // namespace allot::agent
