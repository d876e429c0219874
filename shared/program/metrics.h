#pragma once

#include <string>
#include <vector>

#include "shared/http/message.h"

namespace allot {

struct Metric {
  enum class Type { Counter, Gauge };
  struct Sample {
    ByName<std::string> labels;
    double value = 0;
  };

  std::string name;
  Type type = Type::Gauge;
  std::string help;
  std::vector<Sample> samples;
};

/// In Prometheus' text format.
http::Response metricsResponse(const std::vector<Metric>& metrics);

}  // namespace allot
