#include "cli/setup/certificate.h"

#include "aggregator/api/messages/answer.h"
#include "cli/commands/command.h"

namespace allot::cli {

void addCertificate(Commands& commands) {
  Command& command = commands.add("certificate", "Make the aggregator's TLS certificate, unless it has a good one");
  const auto& names = command.text("--hosts", "The names and addresses that clients use, with commas");
  const auto& folder = command.text("--dir", "Folder for ca.crt, ca.key, tls.crt and tls.key");
  const auto& secret = command.text("--secret", "Or the Secret to hold them, which must exist");
  const auto& configMap = command.text("--config-map", "With --secret: a ConfigMap to get ca.crt");
  const auto& webhook = command.text("--webhook", "With --secret: a webhook configuration to get it as caBundle");
  command.run = [&] {
    std::vector<std::string> hosts;
    for (const auto host : split(names, ',')) hosts.emplace_back(trim(host));
    if (hosts.empty()) refuse("--hosts is needed, like allot.example.com,192.0.2.5");
    if (folder.empty() == secret.empty()) refuse("give either --dir or --secret");
    if (secret.empty() && !(configMap + webhook).empty()) refuse("--config-map and --webhook need --secret");
    bool made = false;
    if (secret.empty()) {
      made = certifyFolder(folder, hosts);
    } else {
      const auto cluster = command.cluster();
      kube::Client client(cluster);
      const std::string& ns = command.options.ns.empty() ? cluster->config().ns : command.options.ns;
      made = certifyCluster(client, {ns, secret, configMap, webhook}, hosts);
    }
    const auto text = [&](const json::Value& /*items*/, const Terminal& /*terminal*/) {
      return fmt::format("{} certificate for {}.\n", made ? "Made a" : "Kept the", join(hosts, ", "));
    };
    const auto item = [&](json::Writer& out) { out.object([&] { out.field("made", made); }); };
    show(api::answerText(item, {}), {text, {"made"}}, command.options.output);
    return kExitYes;
  };
}

}  // namespace allot::cli
