#pragma once

#include <stop_token>

#include "aggregator/store/sqlite/database.h"

// These work in short transactions of their own, so that reports go on meanwhile.
namespace allot::history {

/// Deletes what is older than `retention`, and samples that are older than `kKeepSamples`. Then it packs the
/// rows that have ended.
void prune(Database& db, Time present, Duration retention, const std::stop_token& stop);

/// Deletes until the file is no larger than `most`: first detail, from the oldest on, and then the oldest history
/// itself. The last hour stays, and hours that wait to be sealed don't count. Returns whether it fits.
bool fitInto(Database& db, Time present, Bytes most, const std::stop_token& stop);

/// Gives free pages back to the file system until no more than `spare` are left.
void shrink(Database& db, Bytes spare, const std::stop_token& stop);

}  // namespace allot::history
