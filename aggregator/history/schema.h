#pragma once

#include <array>

namespace allot::history {

/// "Allo", in the file's header.
constexpr int kApplicationId = 0x416C6C6F;

/// Element N takes a file from format N to N + 1. Append only: a released step never changes.
/// Times are milliseconds since 1970, CPU is millicores, memory is bytes, and NULL is unknown.
constexpr std::array kMigrations{R"(
-- The reports that have been stored, so that none is stored twice.
CREATE TABLE reports (node TEXT, spool TEXT, sequence INTEGER, received INTEGER NOT NULL,
  PRIMARY KEY (node, spool, sequence)) WITHOUT ROWID;
-- Each node's newest measurement as zstd of its JSON, for the views after a restart.
CREATE TABLE latest (node TEXT PRIMARY KEY, seen INTEGER NOT NULL, report BLOB NOT NULL);

-- What is measured: level is node, pod, container or cgroup. Names that don't apply are ''.
CREATE TABLE series (id INTEGER PRIMARY KEY, level TEXT NOT NULL, node TEXT NOT NULL, namespace TEXT NOT NULL,
  pod TEXT NOT NULL, container TEXT NOT NULL, cgroup TEXT NOT NULL, workload TEXT NOT NULL,
  UNIQUE (level, namespace, pod, container, node, cgroup));
CREATE INDEX series_by_node ON series (node, level);
-- One row for each report: the mean and peak of the `covered` milliseconds before `time`.
CREATE TABLE samples (series INTEGER, time INTEGER, covered INTEGER NOT NULL,
  cpu INTEGER, cpu_peak INTEGER, memory INTEGER, memory_peak INTEGER, PRIMARY KEY (series, time)) WITHOUT ROWID;
-- The same in steps of five minutes from `time`.
CREATE TABLE rollups (series INTEGER, time INTEGER, covered INTEGER NOT NULL,
  cpu REAL, cpu_peak INTEGER, memory REAL, memory_peak INTEGER, PRIMARY KEY (series, time)) WITHOUT ROWID;
-- Specs, as intervals. `figures` is {"RESOURCE": [requested, limits, allocatable, unbounded]}; an open one has no end.
CREATE TABLE promises (series INTEGER, since INTEGER, until INTEGER, figures TEXT NOT NULL,
  PRIMARY KEY (series, since)) WITHOUT ROWID;
-- When the aggregator was last known to run. Open promises end there.
CREATE TABLE heartbeat (id INTEGER PRIMARY KEY CHECK (id = 1), time INTEGER NOT NULL);

-- `record` is the kill's JSON. `agent_id` is NULL while only pod status has shown it.
CREATE TABLE kills (sequence INTEGER PRIMARY KEY AUTOINCREMENT, node TEXT NOT NULL, id TEXT NOT NULL, agent_id TEXT,
  time INTEGER NOT NULL, kind TEXT NOT NULL, cause TEXT NOT NULL, namespace TEXT NOT NULL, pod TEXT NOT NULL,
  container TEXT NOT NULL, pod_uid TEXT NOT NULL, announced INTEGER NOT NULL DEFAULT 0, record TEXT NOT NULL,
  UNIQUE (node, id), UNIQUE (node, agent_id));
CREATE INDEX kills_by_time ON kills (time);
CREATE INDEX kills_by_pod ON kills (pod_uid, time);
-- These outlive the kills' retention, since a counter must never fall.
CREATE TABLE kill_totals (node TEXT, namespace TEXT, kind TEXT, cause TEXT, count INTEGER NOT NULL,
  PRIMARY KEY (node, namespace, kind, cause)) WITHOUT ROWID;

CREATE TABLE findings (key TEXT, opened INTEGER, closed INTEGER, record TEXT NOT NULL, PRIMARY KEY (key, opened));
-- What the placement controller did with a pod. `record` is the decision's JSON.
CREATE TABLE decisions (pod_uid TEXT, action TEXT, time INTEGER NOT NULL, namespace TEXT NOT NULL, pod TEXT NOT NULL,
  policy TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (pod_uid, action));
CREATE INDEX decisions_by_time ON decisions (time);
-- A firing, skip or failure of a schedule. `time` is when it was due, and `record` its JSON.
CREATE TABLE firings (namespace TEXT, name TEXT, uid TEXT, job TEXT, time INTEGER, result TEXT, record TEXT NOT NULL,
  PRIMARY KEY (namespace, name, uid, job, time, result));
CREATE INDEX firings_by_time ON firings (time);
-- Policies, domains and schedules where there is no cluster, as JSON under KIND/NAMESPACE/NAME.
CREATE TABLE objects (key TEXT PRIMARY KEY, object TEXT NOT NULL);
-- Extended resources of a cluster that lacks the CRD.
CREATE TABLE registrations (name TEXT PRIMARY KEY, resource TEXT NOT NULL, amount INTEGER NOT NULL,
  node_selector TEXT NOT NULL, created INTEGER NOT NULL, removed INTEGER NOT NULL);
)"};

}  // namespace allot::history
