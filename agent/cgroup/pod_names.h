#pragma once

#include <string>

#include "agent/cgroup/identity.h"

namespace allot::cgroup {

struct Names {
  std::string ns;
  std::string pod;
  std::string container;
};

/// The names of pods and containers, read off the names of the kubelet's log files, so that no API call is needed.
class PodNames {
 public:
  /// `logFolder` holds the folders `pods` and `containers`.
  explicit PodNames(std::string logFolder) : folder_(std::move(logFolder)) {}

  void reload();
  /// What is not known is empty.
  Names of(const Identity& identity) const;

 private:
  std::string folder_;
  ByName<Names> pods_;
  ByName<Names> containers_;
};

}  // namespace allot::cgroup
