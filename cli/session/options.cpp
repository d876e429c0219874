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
  flags.list("-k,--kustomize", options.kustomizations, "Render this kustomization's folder, and work on the result");
  flags.parsed(
      "--scheduler-config", [&options](const std::string& path) { options.schedulerConfig = nonEmpty(path); },
      "File with the cluster's KubeSchedulerConfiguration, for place, plan, why and forecast");
  flags.text("--kubeconfig", options.kube.kubeconfig, "Work on this cluster [KUBECONFIG, or ~/.kube/config]");
  flags.text("--context", options.kube.context, "The kubeconfig's context");
  flags.toggle("--direct", options.direct, "Read the cluster itself, and ask no aggregator");
  flags.list("--contexts", options.contexts, "Ask these contexts at once, such as east,west");
  flags.toggle("--all-contexts", options.allContexts, "Ask every context of the kubeconfig");
  flags.text("--as", options.kube.impersonation.user, "Impersonate this user in the cluster");
  flags.list("--as-group", options.kube.impersonation.groups, "Impersonate this group too");
  flags.text("--as-uid", options.kube.impersonation.uid, "Impersonate this uid too");
  flags.text("-n,--namespace", options.ns, "Only this namespace");
  flags.toggle("-A,--all-namespaces", options.allNamespaces, "All namespaces, not only the context's");
  const auto setTimeout = [&options](const std::string& text) {
    options.timeout = parseDuration(text);
    if (*options.timeout <= 0s) refuse("{} must be more than 0", quote(text));
  };
  flags.parsed("--timeout", setTimeout,
               "Stop the work after this long, such as 10m [2m with an aggregator, else never]");
  const auto setOutput = [&options](const std::string& name) {
    static const ByName<Output> kOutputs{{"table", Output::Table},   {"json", Output::Json},
                                         {"csv", Output::Csv},       {"markdown", Output::Markdown},
                                         {"script", Output::Script}, {"kustomize", Output::Kustomize},
                                         {"helm", Output::Helm}};
    const Output* output = lookup(kOutputs, name);
    if (output == nullptr)
      refuse(
          "{} must be table, json or csv, or markdown for place, script for plan, or kustomize or helm for recommend",
          quote(name));
    options.output = *output;
  };
  flags.parsed("-o,--output", setOutput,
               "table, json or csv; for place also markdown, for plan script, and for recommend kustomize or helm",
               "table");
}

std::string nonEmpty(const std::string& value) {
  if (value.empty()) refuse("the value is empty; is a variable not set?");
  return value;
}

}  // namespace allot::cli
