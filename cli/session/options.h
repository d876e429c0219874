#pragma once

#include <string>
#include <vector>

#include "aggregator/store/remote/store.h"
#include "shared/kube/config.h"
#include "shared/program/endpoint.h"
#include "shared/program/flags.h"

namespace allot::cli {

enum class Output { Table, Json, Csv, Markdown, Script, Kustomize, Helm };

/// The flags that every command takes.
struct Options {
  std::string server;
  Credentials credentials;
  std::vector<std::string> files;
  std::vector<std::string> kustomizations;
  std::string schedulerConfig;
  kube::ConfigChoice kube{.tryHome = true};
  bool direct = false;
  std::vector<std::string> contexts;  ///< Each is a list of names with commas.
  bool allContexts = false;
  std::string ns;
  bool allNamespaces = false;
  Output output = Output::Table;
  std::optional<Duration> timeout;
  /// Set for a command whose exit code can say "unknown". Missing input is then that answer, and not an error.
  bool givesVerdict = false;
  /// Set by `recommend --prometheus`, which reads use from there.
  std::optional<remote::Store> prometheus;

  bool namesFiles() const { return !files.empty() || !kustomizations.empty(); }
  bool namesContexts() const { return allContexts || !contexts.empty(); }
};

void declareOptions(Flags& flags, Options& options);

/// Refuses the empty value that an unset shell variable leaves, where going on would check less than was meant.
std::string nonEmpty(const std::string& value);

}  // namespace allot::cli
