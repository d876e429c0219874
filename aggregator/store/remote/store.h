#pragma once

#include "shared/program/endpoint.h"

namespace allot::remote {

/// A store that speaks Prometheus' remote write and its query API.
struct Store {
  std::optional<http::Origin> write;  ///< The whole URL.
  std::optional<http::Origin> read;   ///< What stands before /api/v1/query_range.
  Credentials credentials;
  ByName<std::string> labels;  ///< On all that is written and asked for, to tell clusters apart.
};

constexpr std::string_view kCpuUsed = "allot_history_cpu_used_cores", kCpuPeak = "allot_history_cpu_peak_cores",
                           kMemoryUsed = "allot_history_memory_used_bytes",
                           kMemoryPeak = "allot_history_memory_peak_bytes", kCovered = "allot_history_covered_seconds",
                           kSpec = "allot_history_spec";
/// Requests, limits and allocatable are sent as they are at each multiple of this.
constexpr Duration kSpecsEvery = 5min;

/// "NAME=VALUE". Throws where it is no label, or one of those that history has itself.
std::pair<std::string, std::string> parseLabel(std::string_view text);

}  // namespace allot::remote
