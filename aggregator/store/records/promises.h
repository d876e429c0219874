#pragma once

#include "aggregator/store/sqlite/database.h"
#include "core/accounting/summary.h"

namespace allot::history {

/// What a Node offered and had promised, or what a pod and its containers asked for, for as long as it stayed so.
struct Promise {
  std::string node, ns, pod, ownerKind, ownerName;  ///< A Node's has only the first.
  std::string labels, figures;                      ///< JSON.
  Time since, until = Time::max();

  /// Equal for equal promises, whenever they held.
  int64_t digest() const;
};

/// By container, with the whole under "". Only requests, limits and allocatable are kept.
std::string figuresText(const ByName<ResourceSummary>& ledgers);
/// Empty where it has no such container.
ResourceSummary parseFigures(std::string_view text, std::string_view container = {});

void beginPromise(Database& db, const Promise& promise);
/// Ends the one that is open under these names; a Node's where `pod` is empty.
void endPromise(Database& db, const Promise& names, Time time);

std::optional<Time> oldestPromise(Database& db);

/// Empty text matches all.
struct PromiseFilter {
  bool ofNodes = false;
  std::string node, ns, workload, pod;
  Time from, until;  ///< It held at some moment of [from, until).
};
void readPromises(Database& db, const PromiseFilter& filter, const std::function<void(const Promise&)>& visit);

}  // namespace allot::history
