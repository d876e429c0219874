#pragma once

#include <set>

#include "aggregator/store/series/packs.h"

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

/// One version of an object, as it comes from the file.
struct StoredSpec {
  std::string source, kind;
  std::string bytes;
  bool compressed = false;

  /// Its JSON. Any thread may ask for it. Throws `Damaged` where it is.
  std::string text() const;
};
/// Those that held at `time`. The objects from files come in the order in which they were stored.
void readSpecsAt(Database& db, Time time, const std::function<void(StoredSpec)>& visit);
/// Those that held at `time`, and have ended since.
void readSpecsEndedSince(Database& db, Time time, const std::function<void(StoredSpec)>& visit);
/// Those that began after `time`, and held at `recent` or later.
void readSpecsBegunSince(Database& db, Time time, Time recent, const std::function<void(StoredSpec)>& visit);
/// Each version of the objects of these kinds that held at some time in [from, until), with when it began and ended.
void readSpecVersions(Database& db, const std::set<std::string, std::less<>>& kinds, Time from, Time until,
                      const std::function<void(const StoredSpec&, Time since, Time until)>& visit);
/// The earliest moment that can be put together.
std::optional<Time> oldestMoment(Database& db);

/// Up to `most` versions of a cluster's objects that ended before `time`.
std::vector<EndedRow> findEndedSpecs(Database& db, Time time, int64_t most);
/// Deletes the row, and returns what is to be packed. A damaged row stays.
std::optional<RowToPack> takeEndedSpec(Database& db, int64_t id);

/// An object's JSON as the column `object` has it, and back.
std::string compressSpec(std::string_view text);
std::string decompressSpec(std::string_view frame);

}  // namespace allot::history
