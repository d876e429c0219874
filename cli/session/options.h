#pragma once

#include <string>
#include <vector>

#include "shared/kube/config.h"
#include "shared/program/endpoint.h"
#include "shared/program/flags.h"

namespace allot::cli {

enum class Output { Table, Json, Csv };

/// The flags that every command takes.
struct Options {
  std::string server;
  Credentials credentials;
  std::vector<std::string> files;
  kube::ConfigChoice kube{.tryHome = true};
  std::string ns;
  bool allNamespaces = false;
  Output output = Output::Table;
};

void declareOptions(Flags& flags, Options& options);

}  // namespace allot::cli
