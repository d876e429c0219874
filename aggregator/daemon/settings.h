#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/http/server.h"
#include "shared/kube/config.h"

namespace allot::aggregator {

struct Settings {
  http::ListenAddress listen;
  std::string token;
  std::string db;
  std::vector<std::string> files;
  std::optional<kube::Config> cluster;
  Duration retention = 24h * 30;
  bool emitEvents = false;
  bool enforcePlacement = false, enforceDomains = false, enforceScaling = false, replaceWaitingPods = false;
  bool vendorCrds = false;
  std::string timeZone = "UTC";
  bool nodesAutoscale = false;
  std::optional<http::ListenAddress> webhookListen;
  std::string webhookCertificate, webhookKey;  ///< PEM text.
  std::string ownNamespace = "allot";
};

/// Empty where help or the version was printed.
std::optional<Settings> readSettings(int argc, const char* const* argv);

}  // namespace allot::aggregator
