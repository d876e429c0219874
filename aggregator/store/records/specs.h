#pragma once

#include "aggregator/store/sqlite/database.h"

// Kubernetes objects, as far as Allot reads them, each for as long as it stayed the same.
namespace allot::history {

/// Of the key's and the text's digests, by source.
struct OpenSpec {
  std::string source;
  int64_t key = 0, digest = 0;
};
void readOpenSpecs(Database& db, const std::function<void(const OpenSpec&)>& visit);

void endSpec(Database& db, std::string_view source, int64_t key, Time time);
void beginSpec(Database& db, const OpenSpec& spec, std::string_view kind, std::string_view text, Time time);

using SpecVisit = std::function<void(std::string_view source, std::string_view kind, std::string_view text)>;
/// Those that held at `time`, in the order in which they were stored.
void readSpecsAt(Database& db, Time time, const SpecVisit& visit);
/// The earliest moment that can be put together.
std::optional<Time> oldestMoment(Database& db);

/// Notes that the run which began at `began` was still recording at `time`.
void beat(Database& db, Time began, Time time);
std::optional<Time> lastBeat(Database& db);
struct Gap {
  Time from, until;
};
/// The times between runs that touch [from, until].
std::vector<Gap> gapsIn(Database& db, Time from, Time until);

}  // namespace allot::history
