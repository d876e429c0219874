#include "cli/session/options.h"

namespace allot::cli {

void declareOptions(Flags& flags, Options& options) {
  flags.text("-s,--server", options.server, "URL of an aggregator [ALLOT_SERVER]");
  flags.text("--token", options.credentials.token, "The aggregator's token [ALLOT_TOKEN]");
  flags.text("--token-file", options.credentials.tokenFile, "File that holds the token [ALLOT_TOKEN_FILE]");
  flags.text("--ca-file", options.credentials.caFile, "PEM file with the aggregator's authority [ALLOT_CA_FILE]");
  flags.text("--tls-server-name", options.credentials.serverName,
             "The name in its certificate [ALLOT_TLS_SERVER_NAME]");
  flags.list("-f,--filename", options.files, "Work on this manifest, dump, folder or -");
  flags.text("--kubeconfig", options.kube.kubeconfig, "Work on this cluster [KUBECONFIG, or ~/.kube/config]");
  flags.text("--context", options.kube.context, "The kubeconfig's context");
  flags.text("-n,--namespace", options.ns, "Only this namespace");
  flags.toggle("-A,--all-namespaces", options.allNamespaces, "All namespaces, not only the context's");
  const auto setOutput = [&options](const std::string& name) {
    static const ByName<Output> kOutputs{{"table", Output::Table}, {"json", Output::Json}, {"csv", Output::Csv}};
    const Output* output = lookup(kOutputs, name);
    if (output == nullptr) refuse("{} must be table, json or csv", quote(name));
    options.output = *output;
  };
  flags.parsed("-o,--output", setOutput, "table, json or csv", "table");
}

}  // namespace allot::cli
