#pragma once

#include <optional>
#include <string>
#include <vector>

#include "aggregator/access/gate.h"
#include "aggregator/notify/settings.h"
#include "aggregator/recording/upkeep.h"
#include "aggregator/store/remote/store.h"
#include "shared/http/server.h"
#include "shared/kube/config.h"

namespace allot::aggregator {

struct Settings {
  http::ListenAddress listen;
  std::string certificateFile, keyFile;
  std::string authorityFile, authorityConfigMap;
  access::Gate::Options access;
  Duration requestTimeout = http::kRequestTimeout;
  std::string db;
  std::vector<std::string> files;
  std::string schedulerConfig;
  std::optional<kube::Config> cluster;
  HistoryLimits historyLimits;
  remote::Store remote;
  notify::Settings notify;
  bool emitEvents = false;
  bool enforcePlacement = false, enforceDomains = false, enforceScaling = false, replaceWaitingPods = false;
  bool enforceSizing = false;
  bool vendorCrds = false;
  std::string timeZone = "UTC";
  bool nodesAutoscale = false;
  std::optional<http::ListenAddress> webhookListen;
  std::string webhookCertificateFile, webhookKeyFile;
  std::string ownNamespace = "allot";
  bool leaderElect = false;
  std::string leaseName = "allot";
};

/// Empty where help or the version was printed.
std::optional<Settings> readSettings(int argc, const char* const* argv);

}  // namespace allot::aggregator
