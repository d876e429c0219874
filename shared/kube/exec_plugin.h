#pragma once

#include <stop_token>

#include "shared/kube/config.h"

namespace allot::kube {

struct Credential {
  std::string token;
  std::string certificate;
  std::string key;
  Time expires = Time::max();
};

/// Runs the plugin of `config`. It shares our standard error, so that it can ask its user to log in.
Credential runExecPlugin(const Config& config, const std::stop_token& stop);

}  // namespace allot::kube
