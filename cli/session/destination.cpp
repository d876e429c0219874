#include "cli/session/destination.h"

#include <algorithm>
#include <array>

namespace allot::cli {
namespace {

constexpr std::string_view kLocalServer = "http://127.0.0.1:7740";

Credentials withEnvironment(Credentials given) {
  if (given.token.empty() && given.tokenFile.empty()) {
    given.token = environment("ALLOT_TOKEN");
    given.tokenFile = environment("ALLOT_TOKEN_FILE");
  }
  if (given.caFile.empty()) given.caFile = environment("ALLOT_CA_FILE");
  if (given.serverName.empty()) given.serverName = environment("ALLOT_TLS_SERVER_NAME");
  return given;
}

std::unique_ptr<Aggregator> aggregatorAtUrl(std::string_view url, const Options& options) {
  if (!options.schedulerConfig.empty()) {
    refuse("--scheduler-config: an aggregator answers by its own; start it with that flag, or give -f or --kubeconfig");
  }
  const auto& as = options.kube.impersonation;
  if (!as.user.empty() || !as.uid.empty() || !as.groups.empty())
    refuse("--as, --as-group and --as-uid work only with a kubeconfig");
  return aggregatorAt(within("--server", [&] { return http::parseOrigin(url); }), withEnvironment(options.credentials));
}

}  // namespace

bool namesCluster(const Options& options) { return !options.kube.kubeconfig.empty() || !options.kube.context.empty(); }

bool namesAggregator(const Options& options) {
  if (!options.server.empty()) return true;
  return !options.namesFiles() && !namesCluster(options) && !options.direct && !environment("ALLOT_SERVER").empty();
}

bool givesCredentials(const Options& options) {
  const Credentials given = withEnvironment(options.credentials);
  return !given.token.empty() || !given.tokenFile.empty() || !given.caFile.empty();
}

bool mayUseInstalledAggregator(const Options& options) { return !options.direct && options.schedulerConfig.empty(); }

Destination chooseDestination(const Options& options) {
  const std::array named{namesCluster(options), options.namesFiles(), !options.server.empty()};
  if (std::ranges::count(named, true) > 1) refuse("give only one of --server, -f or -k, and --kubeconfig or --context");
  if (options.direct && !options.server.empty()) refuse("give --direct or --server, not both");
  if (options.namesFiles()) return {};
  if (namesAggregator(options))
    return {.aggregator =
                aggregatorAtUrl(options.server.empty() ? environment("ALLOT_SERVER") : options.server, options)};
  if (std::optional<kube::Config> config = kube::findConfig(options.kube))
    return {.cluster = std::make_shared<kube::Cluster>(std::move(*config))};
  if (namesCluster(options)) refuse("--context: there is no kubeconfig");
  if (options.direct) refuse("--direct: there is no kubeconfig");
  return thisHost(options);
}

Destination thisHost(const Options& options) {
  return {.aggregator = aggregatorAtUrl(kLocalServer, options), .isThisHost = true};
}

std::unique_ptr<Aggregator> findInstalledAggregator(const std::shared_ptr<kube::Cluster>& cluster) {
  kube::Client client(cluster);
  std::optional<Installation> installation = findInstallation(client);
  return installation ? installedAggregator(cluster, std::move(*installation)) : nullptr;
}

std::string noteOfFallback(const Error& failure) {
  return fmt::format(
      "this comes from the API server alone, without history or what agents measure and see killed, because the "
      "aggregator gave no answer ({}); `allot doctor` checks it, and --direct skips it",
      failure.what());
}

}  // namespace allot::cli
