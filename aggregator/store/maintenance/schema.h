#pragma once

// The steps that make a history file. A released step never changes.
// Times are milliseconds since 1970, CPU is millicores, memory is bytes, and NULL is unknown.
namespace allot::history {

/// Its tables up to `heartbeat` are replaced in format 2.
constexpr const char* kFormat1 = R"(
CREATE TABLE reports (node TEXT, spool TEXT, sequence INTEGER, received INTEGER NOT NULL,
  PRIMARY KEY (node, spool, sequence)) WITHOUT ROWID;
CREATE TABLE latest (node TEXT PRIMARY KEY, seen INTEGER NOT NULL, report BLOB NOT NULL);

CREATE TABLE series (id INTEGER PRIMARY KEY, level TEXT NOT NULL, node TEXT NOT NULL, namespace TEXT NOT NULL,
  pod TEXT NOT NULL, container TEXT NOT NULL, cgroup TEXT NOT NULL, workload TEXT NOT NULL,
  UNIQUE (level, namespace, pod, container, node, cgroup));
CREATE INDEX series_by_node ON series (node, level);
CREATE TABLE samples (series INTEGER, time INTEGER, covered INTEGER NOT NULL,
  cpu INTEGER, cpu_peak INTEGER, memory INTEGER, memory_peak INTEGER, PRIMARY KEY (series, time)) WITHOUT ROWID;
CREATE TABLE rollups (series INTEGER, time INTEGER, covered INTEGER NOT NULL,
  cpu REAL, cpu_peak INTEGER, memory REAL, memory_peak INTEGER, PRIMARY KEY (series, time)) WITHOUT ROWID;
CREATE TABLE promises (series INTEGER, since INTEGER, until INTEGER, figures TEXT NOT NULL,
  PRIMARY KEY (series, since)) WITHOUT ROWID;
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
)";

constexpr const char* kFormat2 = R"(
ALTER TABLE series RENAME TO series_1;
ALTER TABLE promises RENAME TO promises_1;

CREATE TABLE nodes (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
-- The sequence numbers that have been stored, as runs, so that no report is stored twice.
CREATE TABLE receipts (node INTEGER, spool TEXT, first INTEGER, last INTEGER NOT NULL, received INTEGER NOT NULL,
  PRIMARY KEY (node, spool, first)) WITHOUT ROWID;
-- See series.h. `key` is a digest of the path, or without one of the names. `touched` is by the aggregator's clock.
CREATE TABLE series (id INTEGER PRIMARY KEY AUTOINCREMENT, node INTEGER NOT NULL, key INTEGER NOT NULL,
  level INTEGER NOT NULL, kind INTEGER NOT NULL, outside INTEGER NOT NULL, cgroup TEXT NOT NULL, pod_uid TEXT NOT NULL,
  container_id TEXT NOT NULL, namespace TEXT NOT NULL, pod TEXT NOT NULL, container TEXT NOT NULL,
  owner_kind TEXT NOT NULL, owner_name TEXT NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,
  touched INTEGER NOT NULL, UNIQUE (node, key));
CREATE INDEX series_by_name ON series (namespace, pod);
-- See journal.h, tiers.h and outbox.h.
CREATE TABLE journal (key INTEGER PRIMARY KEY, frame BLOB NOT NULL);
CREATE TABLE chunks (key INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE horizons (tier INTEGER PRIMARY KEY, time INTEGER NOT NULL);
CREATE TABLE outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, queued INTEGER NOT NULL, time INTEGER NOT NULL,
  frame BLOB NOT NULL);
CREATE TABLE tallies (id INTEGER PRIMARY KEY, value INTEGER NOT NULL);

-- Intervals. An open one has the largest integer as its end.
-- `figures` is {"CONTAINER": {"RESOURCE": [requested, limits, allocatable, unbounded]}}, with the whole under "".
CREATE TABLE promises (id INTEGER PRIMARY KEY, node TEXT NOT NULL, namespace TEXT NOT NULL, pod TEXT NOT NULL,
  owner_kind TEXT NOT NULL, owner_name TEXT NOT NULL, labels TEXT NOT NULL, figures TEXT NOT NULL,
  since INTEGER NOT NULL, until INTEGER NOT NULL);
CREATE INDEX promises_by_name ON promises (namespace, pod, node, until);
CREATE INDEX promises_by_end ON promises (until, since);
-- `object` is zstd of Kubernetes' JSON, with the dictionary in specs.cpp.
CREATE TABLE specs (id INTEGER PRIMARY KEY, source TEXT NOT NULL, kind TEXT NOT NULL, key INTEGER NOT NULL,
  digest INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER NOT NULL, object BLOB NOT NULL);
CREATE INDEX specs_by_end ON specs (until, key, since);
CREATE INDEX specs_by_beginning ON specs (since) WHERE source != 'database';
-- The times in which changes to nodes and pods were being recorded.
CREATE TABLE runs (began INTEGER PRIMARY KEY, seen INTEGER NOT NULL);
)";

/// Follows once the rows of samples are packed into chunks.
constexpr const char* kRestOfFormat2 = R"(
INSERT INTO promises SELECT NULL, node, namespace, pod, substr(workload, 1, instr(workload, '/') - 1),
  substr(workload, instr(workload, '/') + 1), '{}',
  (SELECT json_group_object(part.container, json(own.figures)) FROM series_1 part JOIN promises_1 own ON own.series = part.id
   WHERE part.level IN (whole.level, 'container') AND (part.namespace, part.pod, part.node) = (whole.namespace, whole.pod, whole.node)
   AND own.since <= held.since AND (own.until IS NULL OR own.until > held.since)),
  since, coalesce(until, 9223372036854775807)
  FROM promises_1 held JOIN series_1 whole ON whole.id = series WHERE level IN ('node', 'pod') AND (until IS NULL OR until > since);
INSERT INTO runs SELECT coalesce((SELECT min(since) FROM promises), time), time FROM heartbeat;
INSERT OR IGNORE INTO nodes (name) SELECT DISTINCT node FROM reports;
INSERT INTO receipts SELECT id, spool, sequence, sequence, received FROM reports JOIN nodes ON name = node;
DROP TABLE reports;
DROP TABLE latest;
DROP TABLE series_1;
DROP TABLE samples;
DROP TABLE rollups;
DROP TABLE promises_1;
DROP TABLE heartbeat;
)";

}  // namespace allot::history
