#pragma once

#include "shared/http/server.h"

namespace allot::cli {

/// Lets the page choose among a kubeconfig's contexts. It lists them at /api/v1/contexts, and names its choice in a
/// header. `first` answers for `current`, and `open` is called when another is first asked for.
http::Handler withContexts(std::vector<std::string> names, std::string current, http::Handler first,
                           std::function<http::Handler(const std::string&)> open);

}  // namespace allot::cli
