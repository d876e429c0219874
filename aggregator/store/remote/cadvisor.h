#pragma once

#include "aggregator/store/remote/store.h"
#include "core/sizing/subject.h"

namespace allot::remote {

/// Reads the use of workloads from the series that a Prometheus has of the kubelets' cAdvisor. `store` must outlive it.
std::unique_ptr<UsageHistorySource> usageInPrometheus(const Store& store, Time from, Time until);

/// A regular expression for the names that the workload's pods have had.
std::string podNamePattern(const SizingSubject& subject);

}  // namespace allot::remote
