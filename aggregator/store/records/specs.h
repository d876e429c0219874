#pragma once

#include "aggregator/store/sqlite/database.h"

// Kubernetes objects, cut down to their stored fields, each for as long as it stayed the same.
namespace allot::history {

/// The present version of an object.
struct OpenSpec {
  std::string source;
  int64_t key = 0;     ///< A digest of its name.
  int64_t digest = 0;  ///< A digest of its text.
};
void readOpenSpecs(Database& db, const std::function<void(const OpenSpec&)>& visit);

void endSpec(Database& db, std::string_view source, int64_t key, Time time);
void beginSpec(Database& db, const OpenSpec& spec, std::string_view kind, std::string_view text, Time time);

using SpecVisit = std::function<void(std::string_view source, std::string_view kind, std::string_view text)>;
/// Those that held at `time`, in the order in which they were stored.
void readSpecsAt(Database& db, Time time, const SpecVisit& visit);
/// The earliest moment that can be put together.
std::optional<Time> oldestMoment(Database& db);

/// An object's JSON as the column `object` has it, and back.
std::string compressSpec(std::string_view text);
std::string decompressSpec(std::string_view frame);

}  // namespace allot::history
