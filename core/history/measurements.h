#pragma once

#include "core/history/series.h"
#include "core/history/slice.h"

// Measurements as samples, and back. Memory growth, predicted shares and pause containers are not kept.
namespace allot::history {

Slice sampleOf(Time time, const Measurement& node);
Slice sampleOf(Time time, const CgroupReport& cgroup);

/// Without its cgroups.
Measurement measurementOf(const Slice& it);
CgroupReport cgroupOf(const Series& series, const Slice& it);
Pressure pressureOf(const Slice& slice);
Activity activityOf(const Slice& slice);

}  // namespace allot::history
