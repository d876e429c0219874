#pragma once

// The steps that make a history file. A released step never changes. docs/format.md describes the result.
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

/// The chunks are moved over once this has run.
constexpr const char* kSeriesOfFormat3 = R"(
ALTER TABLE series ADD COLUMN since INTEGER NOT NULL DEFAULT 0;
ALTER TABLE series ADD COLUMN until INTEGER NOT NULL DEFAULT 0;
ALTER TABLE chunks RENAME TO chunks_2;
CREATE TABLE chunks (key INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE metrics_periods (node INTEGER, since INTEGER, until INTEGER NOT NULL,
  PRIMARY KEY (node, since)) WITHOUT ROWID;
ALTER TABLE tallies RENAME TO counters;
-- See overlap.h for the expression, which is the magnitude of an interval.
CREATE INDEX series_by_time ON series (min(max(length(until - since), 6), 12), until);
CREATE INDEX series_by_node_and_time ON series (node, min(max(length(until - since), 6), 12), until);
CREATE INDEX series_by_namespace_and_time ON series (namespace, min(max(length(until - since), 6), 12), until);
CREATE INDEX series_by_beginning ON series (since);
CREATE INDEX series_of_nodes ON series (node, until) WHERE level = 3;
-- See packs.h.
CREATE TABLE packs (id INTEGER PRIMARY KEY, content INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER NOT NULL,
  names BLOB NOT NULL, data BLOB NOT NULL);
CREATE INDEX packs_by_time ON packs (content, min(max(length(until - since), 6), 12), until, since);
CREATE INDEX packs_by_beginning ON packs (content, since);
)";

/// Format 2 kept each record as the JSON of its API response. Format 3 gives each field a column.
constexpr const char* kRecordsOfFormat3 = R"(
ALTER TABLE decisions RENAME TO decisions_2;
DROP INDEX decisions_by_time;
CREATE TABLE decisions (pod_uid TEXT, action TEXT, time INTEGER NOT NULL, namespace TEXT NOT NULL, pod TEXT NOT NULL,
  pod_created INTEGER, policy TEXT NOT NULL, subset TEXT NOT NULL, node TEXT NOT NULL, message TEXT NOT NULL,
  reasons TEXT NOT NULL, PRIMARY KEY (pod_uid, action));
CREATE INDEX decisions_by_time ON decisions (time);
INSERT INTO decisions SELECT pod_uid, action, time, namespace, pod,
  round((julianday(record ->> 'podCreated') - 2440587.5) * 86400000), policy, coalesce(record ->> 'subset', ''),
  coalesce(record ->> 'node', ''), coalesce(record ->> 'message', ''),
  (SELECT json_group_array(json_object('code', 'unknown', 'subject', '', 'text', key, 'nodes', value))
   FROM json_each(record, '$.reasons'))
  FROM decisions_2 ORDER BY rowid;
DROP TABLE decisions_2;

ALTER TABLE firings RENAME TO firings_2;
DROP INDEX firings_by_time;
CREATE TABLE firings (namespace TEXT, name TEXT, uid TEXT, job TEXT, time INTEGER, result TEXT,
  local_time TEXT NOT NULL, time_zone TEXT NOT NULL, target_kind TEXT NOT NULL, target_name TEXT NOT NULL,
  target_size INTEGER NOT NULL, skipped INTEGER NOT NULL, reason TEXT NOT NULL, replicas_before INTEGER,
  replicas INTEGER, hpa_min INTEGER, hpa_max INTEGER, message TEXT NOT NULL, recorded INTEGER NOT NULL,
  PRIMARY KEY (namespace, name, uid, job, time, result));
CREATE INDEX firings_by_time ON firings (time);
INSERT INTO firings SELECT namespace, name, uid, job, time, result, record ->> 'localTime', record ->> 'timeZone',
  substr(record ->> 'target', 1, instr(record ->> 'target', '/') - 1),
  substr(record ->> 'target', instr(record ->> 'target', '/') + 1),
  record ->> 'targetSize', record ->> 'skipped', coalesce(record ->> 'reason', ''), record ->> 'replicasBefore',
  record ->> 'replicas', record ->> '$.hpa.min', record ->> '$.hpa.max', coalesce(record ->> 'message', ''),
  round((julianday(record ->> 'recorded') - 2440587.5) * 86400000)
  FROM firings_2 ORDER BY rowid;
DROP TABLE firings_2;

ALTER TABLE findings RENAME TO findings_2;
CREATE TABLE findings (key TEXT, opened INTEGER, closed INTEGER, type TEXT NOT NULL, severity TEXT NOT NULL,
  object TEXT NOT NULL, node TEXT NOT NULL, namespace TEXT NOT NULL, container TEXT NOT NULL, message TEXT NOT NULL,
  advice TEXT NOT NULL, evidence TEXT NOT NULL, PRIMARY KEY (key, opened));
CREATE INDEX findings_by_end ON findings (closed);
CREATE INDEX findings_by_time ON findings (min(max(length(closed - opened), 6), 12), closed, opened);
INSERT INTO findings SELECT key, opened, closed, record ->> 'type', record ->> 'severity', record ->> 'object',
  coalesce(record ->> 'node', ''), coalesce(record ->> 'namespace', ''), coalesce(record ->> 'container', ''),
  record ->> 'message', record ->> 'advice', record -> 'evidence'
  FROM findings_2 ORDER BY rowid;
DROP TABLE findings_2;

ALTER TABLE kills RENAME TO kills_2;
DROP INDEX kills_by_time;
DROP INDEX kills_by_pod;
CREATE TABLE kills (sequence INTEGER PRIMARY KEY AUTOINCREMENT, node TEXT NOT NULL, id TEXT NOT NULL, agent_id TEXT,
  time INTEGER NOT NULL, kind TEXT NOT NULL, cause TEXT NOT NULL, namespace TEXT NOT NULL, pod TEXT NOT NULL,
  container TEXT NOT NULL, pod_uid TEXT NOT NULL, announced INTEGER NOT NULL DEFAULT 0, scope TEXT NOT NULL,
  cgroup TEXT NOT NULL, container_id TEXT NOT NULL, process TEXT NOT NULL, pid INTEGER, processes INTEGER,
  process_memory INTEGER, memory_limit INTEGER, limit_cgroup TEXT NOT NULL, inferred INTEGER NOT NULL,
  message TEXT NOT NULL, sources TEXT NOT NULL, memory TEXT NOT NULL, largest TEXT NOT NULL,
  UNIQUE (node, id), UNIQUE (node, agent_id));
CREATE INDEX kills_by_time ON kills (time);
CREATE INDEX kills_by_pod ON kills (pod_uid, time);
-- Clients hold sequence numbers as cursors, so the counter must not fall even where the kills have expired.
INSERT INTO sqlite_sequence SELECT 'kills', seq FROM sqlite_sequence WHERE name = 'kills_2';
INSERT INTO kills SELECT sequence, node, id, agent_id, time, kind, cause, namespace, pod, container, pod_uid, announced,
  record ->> 'scope', coalesce(record ->> 'cgroup', ''), coalesce(record ->> 'containerId', ''),
  coalesce(record ->> 'process', ''), record ->> 'pid', record ->> 'processes', record ->> 'processMemory',
  record ->> 'limit', coalesce(record ->> 'limitCgroup', ''), record ->> 'inferred', coalesce(record ->> 'message', ''),
  record -> 'sources',
  (SELECT json_group_array(json_array(
     CAST(round((julianday(value ->> 'time') - 2440587.5) * 86400000) AS INTEGER), value ->> 'used'))
   FROM json_each(record, '$.memory')),
  record -> 'largest'
  FROM kills_2 ORDER BY sequence;
DROP TABLE kills_2;

CREATE TABLE allocations (id INTEGER PRIMARY KEY, node TEXT NOT NULL, namespace TEXT NOT NULL, pod TEXT NOT NULL,
  owner_kind TEXT NOT NULL, owner_name TEXT NOT NULL, labels TEXT NOT NULL, figures TEXT NOT NULL,
  since INTEGER NOT NULL, until INTEGER NOT NULL);
CREATE INDEX allocations_by_name ON allocations (namespace, pod, node, until);
CREATE INDEX allocations_by_end ON allocations (until, since);
INSERT INTO allocations SELECT * FROM promises ORDER BY id;
DROP TABLE promises;
CREATE TABLE node_labels (node TEXT, since INTEGER, labels TEXT NOT NULL, PRIMARY KEY (node, since));

ALTER TABLE specs RENAME TO specs_2;
DROP INDEX specs_by_end;
DROP INDEX specs_by_beginning;
CREATE TABLE specs (id INTEGER PRIMARY KEY, source TEXT NOT NULL, kind TEXT NOT NULL, key INTEGER NOT NULL,
  digest INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER NOT NULL, object BLOB NOT NULL);
CREATE INDEX specs_by_end ON specs (until, key, since);
CREATE INDEX specs_by_beginning ON specs (since) WHERE source != 'database';
)";

/// Follows once the objects have been copied.
constexpr const char* kRestOfFormat3 = "DROP TABLE specs_2";

constexpr const char* kFormat4 = R"(
-- `before` and `after` are JSON: the `resources` of each container, by its name.
CREATE TABLE resizes (pod_uid TEXT, time INTEGER, action TEXT NOT NULL, namespace TEXT NOT NULL, pod TEXT NOT NULL,
  node TEXT NOT NULL, owner_kind TEXT NOT NULL, owner_name TEXT NOT NULL, policy TEXT NOT NULL, before TEXT NOT NULL,
  after TEXT NOT NULL, evidence TEXT NOT NULL, PRIMARY KEY (pod_uid, time));
CREATE INDEX resizes_by_time ON resizes (time);
ALTER TABLE findings ADD COLUMN workload TEXT NOT NULL DEFAULT '';
ALTER TABLE findings ADD COLUMN accepted_by TEXT NOT NULL DEFAULT '';
ALTER TABLE findings ADD COLUMN accepted_reason TEXT NOT NULL DEFAULT '';
ALTER TABLE findings ADD COLUMN accepted_until INTEGER;
ALTER TABLE kills ADD COLUMN above_name TEXT;
ALTER TABLE kills ADD COLUMN above_used INTEGER;
ALTER TABLE kills ADD COLUMN above_request INTEGER;
-- See messages.h. `events` is a JSON list.
CREATE TABLE messages (receiver TEXT, id TEXT, topic TEXT NOT NULL, due INTEGER NOT NULL, sent INTEGER NOT NULL,
  count INTEGER NOT NULL, events TEXT NOT NULL, PRIMARY KEY (receiver, id));
CREATE INDEX messages_by_topic ON messages (receiver, topic, due);
CREATE INDEX messages_by_time ON messages (sent, due);
)";

}  // namespace allot::history
