#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/http/client.h"

namespace allot::kube {

/// A program that prints a credential, as the clouds' kubeconfigs name one.
struct ExecPlugin {
  /// Whether it gets the terminal as its standard input.
  enum class InteractiveMode { Never, IfAvailable, Always };

  std::string apiVersion;
  std::vector<std::string> command;
  std::vector<std::string> environment;  ///< NAME=VALUE
  std::string installHint;
  InteractiveMode interactiveMode = InteractiveMode::IfAvailable;
  std::string clusterInfo;  ///< The JSON of `spec.cluster`. Empty without `provideClusterInfo`.
};

/// Whom to act as.
struct Impersonation {
  std::string user;
  std::string uid;
  std::vector<std::string> groups;
  ByName<std::vector<std::string>> extra;

  bool empty() const { return user.empty() && uid.empty() && groups.empty() && extra.empty(); }
};

/// How to reach one cluster as one user. For a plain-HTTP server it holds no credential, as in kubectl.
struct Config {
  std::string context;  ///< Empty for a pod's service account.
  http::Origin server;
  std::optional<http::Proxy> proxy;
  http::TlsOptions tls;
  std::string ns = "default";
  std::string token;
  /// These three files are read again as they rotate.
  std::string tokenFile;
  std::string certificateFile;
  std::string keyFile;
  std::string username;
  std::string password;
  std::optional<ExecPlugin> exec;
  Impersonation impersonation;
};

struct ConfigChoice {
  std::string kubeconfig;       ///< One file. Empty: the files that KUBECONFIG lists.
  std::string context;          ///< Empty: the current one.
  bool tryHome = false;         ///< Whether ~/.kube/config counts where neither names a file.
  Impersonation impersonation;  ///< Each field that is set replaces the kubeconfig's.
  bool mayPrompt = true;        ///< If not, only an exec plugin that can't do without the terminal gets it.
};

/// From a kubeconfig, else from the pod's service account. Empty where there is neither.
/// Files merge as in kubectl: the first one to define a name, or a current context, wins.
std::optional<Config> findConfig(const ConfigChoice& choice);

/// The names of all contexts in the chosen files, sorted.
std::vector<std::string> contextNames(const ConfigChoice& choice);

std::string encodeBase64(std::string_view bytes);

}  // namespace allot::kube
