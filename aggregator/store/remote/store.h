#pragma once

#include "shared/program/endpoint.h"

namespace allot::remote {

struct Url {
  http::Origin origin;  ///< Its prefix is the URL's path.
  std::string query;    ///< It is escaped. It may hold a secret, so messages show only `origin`.
};

/// A store that speaks Prometheus' remote write and its query API.
struct Store {
  std::optional<Url> write;  ///< The whole URL.
  std::optional<Url> read;   ///< What stands before /api/v1/query_range.
  Credentials credentials;
  std::string username;
  std::string passwordFile;
  std::vector<std::string> headers;  ///< Each is NAME:VALUE.
  ByName<std::string> labels;        ///< On all that is written and asked for, to tell clusters apart.
};

constexpr std::string_view kCpuUsed = "allot_history_cpu_used_cores", kCpuPeak = "allot_history_cpu_peak_cores",
                           kMemoryUsed = "allot_history_memory_used_bytes",
                           kMemoryPeak = "allot_history_memory_peak_bytes", kCovered = "allot_history_covered_seconds",
                           kSpec = "allot_history_spec";
/// Requests, limits and allocatable are sent as they are at each multiple of this.
constexpr Duration kSpecsEvery = 5min;

Url parseUrl(std::string_view text);
/// Throws if one is malformed, or is a header that Allot sets itself. The error shows no value.
http::Headers parseHeaders(const std::vector<std::string>& headers);
/// Throws if the store's credentials or headers can't be used.
void checkSettings(const Store& store);
/// The password in a file of one line.
std::string passwordIn(const WatchedFile& file);

/// "NAME=VALUE". Throws where it is no label, or one of those that history has itself.
std::pair<std::string, std::string> parseLabel(std::string_view text);

}  // namespace allot::remote
