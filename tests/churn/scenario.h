#pragma once

#include <string>
#include <vector>

#include "shared/base/text.h"
#include "shared/base/time.h"
#include "shared/model/report.h"

namespace allot::churn {

/// One event of a watch.
struct Step {
  Duration after{};  ///< It comes up to a fifth of a second later still.
  std::string kind;
  bool deleted = false;
  std::string text;  ///< The object, with placeholders such as @POD_UID@.
};

/// The life of a pod and of the objects that come and go with it.
struct Life {
  std::vector<Step> steps;
  Enforced ofPod;
  ByName<Enforced> containers;
  Duration starts{}, ends{};  ///< When its cgroups come and go.
};

/// tests/harness/churn.py writes it.
struct Scenario {
  Time from, until;
  Duration runEvery{}, reportEvery{}, retention{};
  int64_t nodes = 0;
  Duration clockSkew{};          ///< Of each agent.
  std::vector<Step> lasting;     ///< The objects that are there throughout.
  Life node;                     ///< With its daemon. When that ends, a new node takes the place.
  std::vector<Life> runsOfJobs;  ///< One for each CronJob.
};

Scenario readScenario(const std::string& path);

std::string withPlaceholdersFilled(std::string_view text, const ByName<std::string>& values);

}  // namespace allot::churn
