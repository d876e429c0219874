#include "shared/kube/config.h"

#include <boost/beast/core/detail/base64.hpp>

#include "shared/base/file.h"
#include "shared/kube/kubeconfig.h"

namespace allot::kube {
namespace {

constexpr std::string_view kServiceAccount = "/var/run/secrets/kubernetes.io/serviceaccount";

std::optional<Config> inCluster() {
  const std::string host = environment("KUBERNETES_SERVICE_HOST");
  const std::string port = environment("KUBERNETES_SERVICE_PORT");
  const std::string folder(kServiceAccount);
  if (host.empty() || port.empty() || !exists(folder + "/token")) return std::nullopt;
  const http::TlsOptions tls{.authority = readFile(folder + "/ca.crt")};
  return Config{
      .server = http::Origin{.tls = true, .host = host, .port = port},
      .tls = tls,
      .ns = std::string(trim(tryReadFile(folder + "/namespace").value_or("default"))),
      .tokenFile = folder + "/token",
  };
}

std::vector<std::string> kubeconfigPaths(const ConfigChoice& choice) {
  if (!choice.kubeconfig.empty()) return {choice.kubeconfig};
  const std::string listed = environment("KUBECONFIG");
  std::vector<std::string> paths;
  for (const auto path : split(listed, ':')) paths.emplace_back(path);
  if (listed.empty() && choice.tryHome) paths.push_back(environment("HOME") + "/.kube/config");
  std::erase_if(paths, [](const std::string& path) { return !exists(path); });
  if (paths.empty() && !listed.empty()) refuse("KUBECONFIG names no file that exists: {}", listed);
  return paths;
}

std::optional<Config> readChosen(const ConfigChoice& choice) {
  const std::vector<std::string> paths = kubeconfigPaths(choice);
  if (paths.empty()) {
    if (!choice.context.empty()) refuse("--context needs a kubeconfig");
    return inCluster();
  }
  const Kubeconfig kubeconfig(paths);
  const std::string context = choice.context.empty() ? kubeconfig.currentContext() : choice.context;
  if (!context.empty()) return kubeconfig.read(context);
  // `kubectl config set` leaves such an empty file in a pod.
  if (choice.kubeconfig.empty() && kubeconfig.contextNames().empty()) {
    if (auto config = inCluster()) return config;
  }
  refuse("{}: current-context is not set; name one with --context", join(paths, ", "));
}

void overrideImpersonation(const Impersonation& given, Impersonation& impersonation) {
  if (!given.user.empty()) impersonation.user = given.user;
  if (!given.uid.empty()) impersonation.uid = given.uid;
  if (!given.groups.empty()) impersonation.groups = given.groups;
  if (impersonation.user.empty() && !impersonation.empty())
    refuse("to impersonate a uid, groups or extras, also name a user, with --as or the kubeconfig's `as`");
}

}  // namespace

std::optional<Config> findConfig(const ConfigChoice& choice) {
  std::optional<Config> config = readChosen(choice);
  if (!config) return std::nullopt;
  if (!config->proxy) config->proxy = http::proxyFromEnvironment(config->server);
  overrideImpersonation(choice.impersonation, config->impersonation);
  using Mode = ExecPlugin::InteractiveMode;
  if (!choice.mayPrompt && config->exec && config->exec->interactiveMode == Mode::IfAvailable)
    config->exec->interactiveMode = Mode::Never;
  return config;
}

std::vector<std::string> contextNames(const ConfigChoice& choice) {
  return Kubeconfig(kubeconfigPaths(choice)).contextNames();
}

std::string encodeBase64(std::string_view bytes) {
  namespace base64 = boost::beast::detail::base64;
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

}  // namespace allot::kube
