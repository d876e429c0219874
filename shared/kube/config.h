#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/http/client.h"

namespace allot::kube {

/// A program that prints a credential, as the clouds' kubeconfigs name one.
struct ExecPlugin {
  std::string apiVersion;
  std::vector<std::string> command;
  std::vector<std::string> environment;  ///< NAME=VALUE
  std::string installHint;
  bool wantsClusterInfo = false;
};

/// How to reach one cluster as one user.
struct Config {
  http::Origin server;
  http::TlsOptions tls;
  std::string ns = "default";
  std::string token;
  /// These three files are read again as they rotate.
  std::string tokenFile;
  std::string certificateFile;
  std::string keyFile;
  std::optional<ExecPlugin> exec;
  std::string impersonate;
};

struct ConfigChoice {
  std::string kubeconfig;  ///< One file. Empty: the files that KUBECONFIG lists.
  std::string context;     ///< Empty: the current one.
  bool tryHome = false;    ///< Whether ~/.kube/config counts where neither names a file.
};

/// From a kubeconfig, else from the pod's service account. Empty where there is neither.
std::optional<Config> findConfig(const ConfigChoice& choice);

/// Merges as kubectl does: the first file to define a name, or a current context, wins.
Config readKubeconfigs(const std::vector<std::string>& paths, const std::string& context);

std::string encodeBase64(std::string_view bytes);

}  // namespace allot::kube
