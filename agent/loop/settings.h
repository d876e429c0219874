#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/base/time.h"
#include "shared/http/url.h"
#include "shared/model/units.h"
#include "shared/program/endpoint.h"

namespace allot::agent {

struct Settings {
  std::vector<http::Origin> servers;
  Credentials credentials;
  std::string node;
  std::string cgroupRoot;
  std::string logFolder = "/var/log";
  std::string journalFolder;
  std::string stateFolder;
  std::string kubeconfig;
  std::string listen;  ///< Empty: the usual address, if it is free.
  std::string certificateFile;
  std::string keyFile;
  Duration interval = 10s;
  Bytes spoolLimit{int64_t{64} << 20};
  ByName<Amount> extendedResources;
  bool noKernelLog = false;
  bool once = false;
};

constexpr std::string_view kDefaultListen = "127.0.0.1:7741";

/// Empty where help or the version was printed.
std::optional<Settings> readSettings(int argc, const char* const* argv);

}  // namespace allot::agent
