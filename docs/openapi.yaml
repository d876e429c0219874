openapi: 3.1.0
info:
  title: Allot
  version: v1
  description: >
    CPU is whole millicores, and every other resource a whole number of bytes, devices or pods. Times are RFC 3339 in
    UTC. What is unknown or unlimited is null. Later releases may add fields. An unknown query parameter is refused.
    Messages are for people and may be reworded, so programs should look at `code` and `reason` fields instead.
security: [{token: []}, {}]

paths:
  /api/v1/nodes:
    get:
      summary: Nodes and plain hosts, or with groupBy their sums by a label's value
      parameters:
        - &labelSelector {name: labelSelector, in: query, schema: {type: string}, description: As kubectl -l takes it.}
        - &namespace {name: namespace, in: query, schema: {type: string}, description: Only this namespace's pods.}
        - &node {name: node, in: query, schema: {type: string}}
        - {name: groupBy, in: query, schema: {type: string}, description: The key of a node label.}
        - &sort
          name: sort
          in: query
          schema: {type: string, examples: [-cpu.requested]}
          description: name, pods or RESOURCE.FIGURE, with '-' in front for largest first.
        - &limit {name: limit, in: query, schema: {type: integer, minimum: 1}}
        - &continue {name: continue, in: query, schema: {type: string}, description: From the page before.}
        - &search {name: search, in: query, schema: {type: string}, description: "A part of the name, in any case."}
        - &at
          name: at
          in: query
          schema: {type: string}
          description: As it was at this time, or this long ago. Other ages count from it. 404 before history begins.
      responses:
        "200": {$ref: "#/components/responses/Nodes"}
        default: &error {$ref: "#/components/responses/Error"}
  /api/v1/cluster:
    get:
      summary: The total over the nodes, as one item
      parameters: [*labelSelector, *namespace, *node, *at]
      responses: {"200": {$ref: "#/components/responses/Cluster"}, default: *error}
  /api/v1/pods:
    get:
      summary: Pods with their containers, finished ones too
      parameters:
        - *labelSelector
        - *namespace
        - *node
        - &workload {name: workload, in: query, schema: {type: string}, description: KIND/NAME or NAME.}
        - &pod {name: pod, in: query, schema: {type: string}}
        - *sort
        - *limit
        - *continue
        - {name: pending, in: query, schema: {type: boolean}, description: Only unfinished pods on no node.}
        - *search
        - *at
      responses: {"200": {$ref: "#/components/responses/Pods"}, default: *error}
  /api/v1/namespaces:
    get:
      summary: Sums over the unfinished pods that match, by namespace
      parameters: [*labelSelector, *namespace, *node, *sort, *limit, *continue, *search, *at]
      responses: {"200": {$ref: "#/components/responses/PodGroups"}, default: *error}
  /api/v1/workloads:
    get:
      summary: Sums over the unfinished pods that match, by workload
      parameters: [*labelSelector, *namespace, *node, *workload, *sort, *limit, *continue, *search, *at]
      responses: {"200": {$ref: "#/components/responses/PodGroups"}, default: *error}
  /api/v1/cgroups:
    get:
      summary: The cgroups in the last report of each agent that is not silent
      parameters:
        - *labelSelector
        - *node
        - {name: kind, in: query, schema: &cgroupKind {enum: [service, container, pod, sandbox, kubepods, other]}}
        - {name: path, in: query, schema: {type: string}, description: Only paths that start so.}
        - *sort
        - *limit
        - *continue
        - *at
      responses: {"200": {$ref: "#/components/responses/Cgroups"}, default: *error}
  /api/v1/history:
    get:
      summary: One subject over time; with none named, the cluster's total. The last hour unless a range is given
      parameters:
        - *node
        - *namespace
        - *workload
        - *pod
        - &container {name: container, in: query, schema: {type: string}}
        - {name: cgroup, in: query, schema: {type: string}, description: The path of a cgroup.}
        - &from {name: from, in: query, schema: {type: string}, description: "Included. A time, or an age such as 90m."}
        - &until {name: until, in: query, schema: {type: string}, description: Excluded.}
        - {name: step, in: query, schema: {type: string, examples: [5m]}}
        - *at
      responses: {"200": {$ref: "#/components/responses/History"}, default: *error}
  /api/v1/diff:
    get:
      summary: The workloads whose placed pods request something else than they did, largest move first
      parameters:
        - *namespace
        - *node
        - {name: since, in: query, schema: {type: string, default: 24h}, description: The earlier moment.}
        - {name: until, in: query, schema: {type: string, default: now}, description: The later moment.}
        - *at
      responses: {"200": {$ref: "#/components/responses/Diff"}, default: *error}
  /api/v1/usage:
    get:
      summary: Core-hours and GiB-hours, requested and used. The last 30 days unless a range is given
      parameters:
        - *labelSelector
        - *namespace
        - *node
        - {name: groupBy, in: query, schema: {type: string}, description: "namespace, workload, node or label:KEY."}
        - *from
        - *until
        - *at
      responses: {"200": {$ref: "#/components/responses/Usage"}, default: *error}
  /api/v1/recommendations:
    get:
      summary: A request and a limit for each container of each workload, in pages of 500 workloads
      parameters:
        - *labelSelector
        - *namespace
        - *node
        - *workload
        - {name: window, in: query, schema: {type: string, default: 7d}, description: How far back to look.}
        - {name: minHistory, in: query, schema: {type: string}, description: "24h, or half of a shorter window."}
        - *limit
        - *continue
        - *at
      responses: {"200": {$ref: "#/components/responses/Recommendations"}, default: *error}
  /api/v1/storage:
    get:
      summary: The state of the history file, as one item
      responses: {"200": {$ref: "#/components/responses/Storage"}, default: *error}
  /api/v1/backup:
    get:
      summary: A copy of the history file as it is at one moment
      responses: {"200": {description: The copy, content: {application/vnd.sqlite3: {}}}, default: *error}
  /api/v1/ooms:
    get:
      summary: The newest kills, 1,000 unless limit says otherwise, in order of time. The next page is older
      parameters:
        - *node
        - *namespace
        - *pod
        - *container
        - &kind {name: kind, in: query, schema: &killKind {enum: [oom-kill, eviction, systemd-oomd]}}
        - &cause {name: cause, in: query, schema: &killCause {enum: [limit, node]}}
        - *from
        - *until
        - *limit
        - *continue
        - *workload
        - *at
      responses: {"200": {$ref: "#/components/responses/Kills"}, default: *error}
  /api/v1/ooms/stream:
    get:
      summary: Server-sent events, one Kill each, in order of arrival. Last-Event-ID resumes
      parameters:
        - *node
        - *namespace
        - *pod
        - *container
        - *kind
        - *cause
        - *from
        - *until
        - {name: after, in: query, schema: {type: integer}, description: "An event's id, or a list's cursor."}
      responses:
        "200": {description: The stream, content: {text/event-stream: {schema: {type: string}}}}
        default: *error
  /api/v1/findings:
    get:
      summary: Findings, worst first
      parameters:
        - *node
        - *namespace
        - {name: type, in: query, schema: {type: string}}
        - {name: severity, in: query, schema: &severity {enum: [info, warning, critical]}, description: At least.}
        - {name: state, in: query, schema: {enum: [open, closed, all], default: open}}
        - *from
        - *until
        - *at
      responses: {"200": {$ref: "#/components/responses/Findings"}, default: *error}
  /api/v1/extendedresources:
    get:
      summary: Extended resources, with their state on each node
      parameters: [{name: resource, in: query, schema: {type: string}}, *at]
      responses: &resources {"200": {$ref: "#/components/responses/Resources"}, default: *error}
    post:
      summary: Register or change one. 409 where a node would be left with less than its pods request
      parameters: &guards
        - {name: force, in: query, schema: {type: boolean}}
        - {name: dryRun, in: query, schema: {type: boolean}}
      requestBody: &registration
        required: true
        content:
          application/json:
            schema:
              description: These fields, or an ExtendedResource object with them under spec.
              properties:
                resource: {type: string}
                quantity: {type: [string, integer]}
                nodeSelector: {$ref: "#/components/schemas/Labels"}
                name: {type: string, description: Needed only to register one resource more than once.}
      responses: *resources
  /api/v1/extendedresources/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}, description: A resource or a registration.}
    put:
      summary: As POST, with the registration's name in the path
      parameters: *guards
      requestBody: *registration
      responses: *resources
    delete:
      summary: Unregister. Removing what isn't there gives a warning
      parameters: *guards
      responses: *resources
  /api/v1/placements:
    post:
      summary: Where the body's pods and workloads would go. Changes nothing. 503 while eight what-ifs are running
      parameters:
        - {name: namespace, in: query, schema: {type: string}, description: For objects that name none.}
        - {name: replicas, in: query, schema: {type: integer}}
        - {name: strategy, in: query, schema: {enum: [least-requested, most-requested]}}
        - {name: max, in: query, schema: {type: boolean}, description: Add pods for as long as they fit.}
        - {name: drain, in: query, schema: {type: string}, description: A node's name or a label selector.}
        - {name: like, in: query, schema: {type: string}, description: The name of a node in the body or the cluster.}
        - {name: addNodes, in: query, schema: {type: integer}, description: "Without it, as many as are needed."}
        - {name: explain, in: query, schema: {type: boolean}, description: List the nodes that a first pod fits.}
        - {name: workload, in: query, schema: {type: string}, description: "One that the cluster has: KIND/NAME or NAME."}
        - *at
      requestBody: &manifests {description: Manifests, content: {application/yaml: {}, application/json: {}}}
      responses: {"200": {$ref: "#/components/responses/Placements"}, default: *error}
  /api/v1/namespaces/{namespace}/pods/{name}/why:
    parameters: &namespaced
      - {name: namespace, in: path, required: true, schema: {type: string}}
      - &name {name: name, in: path, required: true, schema: {type: string}}
    get:
      summary: What keeps a pod off each node, nearest first
      parameters: [*at]
      responses: {"200": {$ref: "#/components/responses/Why"}, default: *error}
  /api/v1/resourcepolicies:
    get:
      summary: Policies, with their pods and their nodes' room by subset
      parameters: [*namespace, *at]
      responses: &policies {"200": {$ref: "#/components/responses/Policies"}, default: *error}
  /api/v1/namespaces/{namespace}/resourcepolicies/{name}:
    parameters: *namespaced
    put: {summary: Create a ResourcePolicy or replace its spec, requestBody: *manifests, responses: *policies}
    delete: {summary: Delete it, responses: *policies}
  /api/v1/domains:
    get:
      summary: Scheduler domains, from objects and from Volcano's flags
      parameters: [*at]
      responses: &domains {"200": {$ref: "#/components/responses/Domains"}, default: *error}
  /api/v1/schedulerdomains:
    get: {summary: Only the SchedulerDomain objects, parameters: [*at], responses: *domains}
  /api/v1/schedulerdomains/{name}:
    parameters: [*name]
    put: {summary: Create a SchedulerDomain or replace its spec, requestBody: *manifests, responses: *domains}
    delete: {summary: Delete it, responses: *domains}
  /api/v1/schedule:
    get:
      summary: Each coming firing and skip, with the state after it. A day, in pages of 10,000, unless told otherwise
      parameters:
        - *namespace
        - &schedule {name: name, in: query, schema: {type: string}}
        - &ahead {name: from, in: query, schema: {type: string}, description: "Included. A time, or so long from now."}
        - &span {name: until, in: query, schema: {type: string}, description: "Excluded. A time, or so long after from."}
        - &timeZone {name: timeZone, in: query, schema: {type: string}, description: For schedules that name none.}
        - *limit
        - *continue
        - *at
      responses: {"200": {$ref: "#/components/responses/Firings"}, default: *error}
  /api/v1/forecast:
    get:
      summary: Whether each coming firing fits, with all schedules played together. A week, unless told otherwise
      parameters: [*namespace, *schedule, *ahead, *span, *timeZone, *at]
      responses: {"200": {$ref: "#/components/responses/Forecast"}, default: *error}
  /api/v1/firings:
    get:
      summary: The newest past firings, skips and failures, 1,000 unless limit says otherwise, in order of time
      parameters: [*namespace, *schedule, *from, *until, *limit, *at]
      responses: {"200": {$ref: "#/components/responses/PastFirings"}, default: *error}
  /api/v1/cronhpas:
    get:
      summary: CronHorizontalPodAutoscalers, with each job's last result and next time
      parameters: [*namespace, *at]
      responses: &schedules {"200": {$ref: "#/components/responses/Schedules"}, default: *error}
  /api/v1/namespaces/{namespace}/cronhpas/{name}:
    parameters: *namespaced
    put: {summary: Create one or replace its spec, requestBody: *manifests, responses: *schedules}
    delete: {summary: Delete it, responses: *schedules}
  /api/v1/checks:
    post:
      summary: Validate the body's objects of Allot's kinds
      parameters: [{name: file, in: query, schema: {type: string}, description: Is repeated in each item.}]
      requestBody: *manifests
      responses: {"200": {$ref: "#/components/responses/Checks"}, default: *error}
  /api/v1/decisions:
    get:
      summary: The placement controller's newest decisions, 1,000 unless limit says otherwise, in order of time
      parameters: [*namespace, *pod, {name: policy, in: query, schema: {type: string}}, *from, *until, *limit, *at]
      responses: {"200": {$ref: "#/components/responses/Decisions"}, default: *error}
  /api/v1/release:
    post:
      summary: Lift Allot's scheduling gate from every pod
      parameters: [*namespace]
      responses: {"200": {$ref: "#/components/responses/Released"}, default: *error}
  /api/v1/reports:
    post:
      summary: An agent's report, as allot-agent --once prints it. Answered once it is committed; 507 on a full disk
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
      responses: {"200": {$ref: "#/components/responses/Receipt"}, default: *error}
  /api/v1/whoami:
    get:
      summary: Who the caller is, as one item
      responses: {"200": {$ref: "#/components/responses/Caller"}, default: *error}
  /api/v1/openapi.json:
    get:
      summary: This document
      responses: {"200": {description: The document, content: {application/json: {schema: {type: object}}}}}
  /metrics:
    get: {summary: Prometheus metrics, responses: &text {"200": {description: Text, content: {text/plain: {}}}}}
  /healthz:
    get: {summary: Liveness, security: [], responses: *text}
  /readyz:
    get: {summary: Readiness. 503 until nodes and pods are listed, security: [], responses: *text}
  /api:
    get: {summary: The list of routes, responses: *text}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  schemas:
    Labels: {type: object, additionalProperties: &string {type: string}}
    Amounts: {type: object, additionalProperties: &integer {type: integer}}
    Notice:
      description: One warning as data.
      required: [code, object, text]
      properties:
        code: {type: string, description: "In kebab-case. Later releases add codes.", examples: [agent-stale]}
        object: &object {type: [string, "null"], description: "What it is about, as KIND/NAME or KIND/NAMESPACE/NAME."}
        text: {type: string, description: The same text as in `warnings`.}
    Failure:
      required: [code, message, reason, object]
      properties:
        code: {type: string, description: The HTTP status as a word., examples: [bad_request, not_found]}
        message: *string
        reason:
          type: [string, "null"]
          description: The kind of failure, if it is finer than `code`. Later releases add reasons.
          examples: [malformed-report, wrong-node, below-requests]
        object: *object
    Reasons:
      type: object
      description: kube-scheduler's wording, and a count of nodes. The count is 0 for a reason that is no node's.
      additionalProperties: *integer
    NodeCause:
      description: One reason why a pod can't go to a node, as data.
      required: [code, subject, text]
      properties: &causeFields
        code: {type: string, description: "The kind of reason, in kebab-case. Later releases add codes."}
        subject: {type: [string, "null"], description: "What the reason names, such as a resource or a taint."}
        text: {type: string, description: The same text as in `reasons`.}
    Cause:
      description: One entry of `reasons`, as data.
      required: [code, subject, text, nodes]
      properties:
        <<: *causeFields
        nodes: {type: integer, description: How many nodes it rules out.}
    Figures:
      required: [requested, limits, unbounded, used, peak]
      properties:
        capacity: &maybeInteger {type: [integer, "null"]}
        allocatable: *maybeInteger
        free: {<<: *maybeInteger, description: Allocatable less requested. May be negative.}
        overcommit: &maybeNumber {type: [number, "null"]}
        overcommitOfAllocatable: *maybeNumber
        requested: *maybeInteger
        limits: {<<: *maybeInteger, description: The sum of those that are set. Null where all are unlimited.}
        unbounded: {type: integer, description: Containers that no limit binds.}
        used: {<<: *maybeInteger, description: The mean over the last report or the step.}
        peak: {<<: *maybeInteger, description: "The highest second. In a sum, the sum of the peaks."}
        p50: &percentile {<<: *maybeInteger, description: "In history, of a step's reports. Null in a sum."}
        p95: *percentile
        p99: *percentile
    Resources: {type: object, additionalProperties: {$ref: "#/components/schemas/Figures"}}
    Pressure:
      description: The share of time in which some task stalled.
      properties: {cpu: *maybeNumber, memory: *maybeNumber, io: *maybeNumber}
    Agent:
      required: [lastReport, hierarchy, pressure, notices]
      properties:
        lastReport: &time {type: string, format: date-time}
        hierarchy: *string
        pressure: &pressure {$ref: "#/components/schemas/Pressure"}
        notices: &strings {type: array, items: *string}
    Node:
      required: [name, kind, labels, ready, unschedulable, pods, stale, usedSource, agent, resources]
      properties:
        name: *string
        kind: {enum: [node, host]}
        labels: &labels {$ref: "#/components/schemas/Labels"}
        ready: {type: [boolean, "null"]}
        unschedulable: &boolean {type: boolean}
        pods: *integer
        stale: *boolean
        usedSource: &usedSource {enum: [agent, metrics.k8s.io, null]}
        agent: {anyOf: [{$ref: "#/components/schemas/Agent"}, &none {type: "null"}]}
        resources: &figures {$ref: "#/components/schemas/Resources"}
    NodeGroup:
      required: [name, nodes, pods, unmeasured, resources]
      properties: &nodeGroupFields
        name: &maybeString {type: [string, "null"]}
        nodes: *integer
        pods: *integer
        unmeasured: &unmeasured {type: integer, description: Members that `used` leaves out.}
        resources: *figures
    ClusterTotal:
      required: [name, nodes, pods, unmeasured, resources, pending, pendingRequests]
      properties:
        <<: *nodeGroupFields
        pending: {type: integer, description: Pods on no node.}
        pendingRequests: &amounts {$ref: "#/components/schemas/Amounts"}
    Enforced:
      required: [cpuShares, cpuWeight, cpuLimit, memoryLimit]
      properties: &enforced
        {cpuShares: *maybeInteger, cpuWeight: *maybeInteger, cpuLimit: *maybeInteger, memoryLimit: *maybeInteger}
    Container:
      required: [name, type, restarts, resources, cgroup, enforced, cpuUnderContention, cpuThrottled, pressure]
      properties:
        name: *string
        type: {enum: [app, sidecar, init]}
        restarts: *maybeInteger
        resources: *figures
        cgroup: *maybeString
        enforced: {anyOf: [{$ref: "#/components/schemas/Enforced"}, *none]}
        cpuUnderContention: *maybeInteger
        cpuThrottled: *maybeNumber
        pressure: *pressure
    Pod:
      required:
        [namespace, name, uid, node, phase, qos, workload, labels, planned, terminating, setByInitContainer, stale,
         usedSource, resources, containers]
      properties:
        namespace: *string
        name: *string
        uid: *maybeString
        node: *maybeString
        phase: *maybeString
        qos: {enum: [Guaranteed, Burstable, BestEffort]}
        workload: *string
        labels: *labels
        planned: {type: boolean, description: A workload in a file would make it.}
        terminating: *boolean
        setByInitContainer: *labels
        stale: *boolean
        usedSource: *usedSource
        resources: *figures
        containers: {type: array, items: {$ref: "#/components/schemas/Container"}}
    PodGroup:
      required: [namespace, name, pods, pending, unmeasured, resources]
      properties:
        {namespace: *string, kind: *string, name: *string, pods: *integer, pending: *integer, unmeasured: *unmeasured,
         resources: *figures}
    ReportedCgroup:
      required: [path]
      properties: &cgroupFields
        <<: *enforced
        path: *string
        kind: *cgroupKind
        podUid: *maybeString
        containerId: *maybeString
        namespace: *maybeString
        pod: *maybeString
        container: *maybeString
        cpuUsed: *maybeInteger
        cpuPeak: *maybeInteger
        memoryUsed: *maybeInteger
        memoryPeak: *maybeInteger
        cpuSeconds: *maybeNumber
        cpuThrottled: *maybeNumber
        cpuUnderContention: *maybeInteger
        memoryGrowth: {type: [object, "null"], properties: {perSecond: *integer, windowSeconds: &number {type: number}}}
        pressure: *pressure
        oomKills: *maybeInteger
        gone: *boolean
        coveredSeconds: *number
    Cgroup:
      required: [node, path, kind, resources]
      properties: {<<: *cgroupFields, node: *string, resources: *figures}
    MemorySample:
      required: [time, used]
      properties: {time: *time, used: *integer}
    MemoryUser:
      required: [cgroup, namespace, pod, container, used]
      properties: &userFields
        {cgroup: *string, namespace: *maybeString, pod: *maybeString, container: *maybeString, used: *integer}
    Kill:
      required:
        [id, kind, time, node, cgroup, namespace, pod, container, podUid, containerId, process, pid, processes,
         processMemory, cause, scope, limit, limitCgroup, inferred, sources, message, memory, largest]
      properties: &killFields
        id: *string
        kind: *killKind
        time: *time
        node: *maybeString
        cgroup: *maybeString
        namespace: *maybeString
        pod: *maybeString
        container: *maybeString
        podUid: *maybeString
        containerId: *maybeString
        process: *maybeString
        pid: *maybeInteger
        processes: *maybeInteger
        processMemory: *maybeInteger
        cause: *killCause
        scope: {enum: [own, parent, node], description: Whose limit it was.}
        limit: *maybeInteger
        limitCgroup: *maybeString
        inferred: {type: boolean, description: No source stated the cause; it is the likeliest.}
        sources: {type: array, items: {enum: [kernel-log, cgroup, pod-status, journal]}}
        message: *maybeString
        memory: {type: array, items: {$ref: "#/components/schemas/MemorySample"}}
        largest: {type: array, items: {$ref: "#/components/schemas/MemoryUser"}}
    ReportedKill:
      required: [id, time]
      properties:
        <<: *killFields
        largest: {type: array, items: {required: [used], properties: *userFields}}
    Finding:
      required: [type, severity, object, node, namespace, container, message, advice, evidence, opened, closed]
      properties:
        type: *string
        severity: *severity
        object: {type: string, description: KIND/NAME or KIND/NAMESPACE/NAME.}
        node: *maybeString
        namespace: *maybeString
        container: *maybeString
        message: *string
        advice: *string
        evidence: {type: object}
        opened: *time
        closed: *maybeString
    ResourceOnNode:
      required: [node, state, wanted, applied, allocatable, requested, error, patch]
      properties:
        node: *string
        state: {enum: [ready, pending, removing, failed]}
        wanted: *maybeInteger
        applied: *maybeInteger
        allocatable: *maybeInteger
        requested: *integer
        error: *maybeString
        patch: {type: array, description: The JSON Patch that the agent has yet to send.}
    ExtendedResource:
      required: [resource, name, quantity, nodeSelector, storedIn, nodes]
      properties:
        resource: *string
        name: {<<: *maybeString, description: "Null where agents' flags set it, or it is being removed."}
        quantity: *maybeInteger
        nodeSelector: {type: [object, "null"], additionalProperties: *string}
        storedIn: {enum: [cluster, database, file, null]}
        nodes: {type: array, items: {$ref: "#/components/schemas/ResourceOnNode"}}
    Spot:
      description: Where one pod goes, or why it stays Pending.
      required: [subset]
      properties:
        pod: {type: string, description: Where the pod exists or replaces one that does.}
        node: *maybeString
        subset: *maybeString
        reasons: &reasons {$ref: "#/components/schemas/Reasons"}
        causes: &causes {type: array, items: {$ref: "#/components/schemas/Cause"}}
    Placement:
      required: [namespace, kind, name, policy, existing, add, remove, pending]
      properties:
        namespace: *string
        kind: *string
        name: *string
        policy: *maybeString
        existing: *integer
        add: &spots {type: array, items: {$ref: "#/components/schemas/Spot"}}
        remove: {<<: *spots, description: In scale-in order.}
        pending: *spots
        max: *integer
        limitedBy: *reasons
        limitedByCauses: *causes
        feasible: *strings
    Blocker:
      description: What would stop a drain.
      required: [object, reason, code]
      properties:
        object: *string
        reason: *string
        code: {type: string, description: "The kind of blocker, in kebab-case. Later releases add codes."}
    NodeFit:
      description: What keeps a pod off one node.
      required: [node, fits, reasons, causes, obstacles, missing]
      properties:
        node: *string
        fits: *boolean
        reasons: {<<: *strings, description: The reasons that kube-scheduler would report.}
        causes: {type: array, items: {$ref: "#/components/schemas/NodeCause"}}
        obstacles: {<<: *strings, description: "Every reason, also those that kube-scheduler would not get to."}
        missing: *amounts
    PodEvent:
      required: [time, source, reason, message]
      properties: {time: *maybeString, source: *string, reason: *string, message: *string}
    Subset:
      required: [name, maxReplicas, pods, waiting, podRequests, nodes, resources]
      properties:
        {name: *string, maxReplicas: *maybeInteger, pods: *integer, waiting: *integer, podRequests: *amounts,
         nodes: *integer, resources: *figures}
    Policy:
      required: [namespace, name, storedIn, spec, status, outside, subsets]
      properties:
        namespace: *string
        name: *string
        storedIn: &storedIn {enum: [cluster, database, file, null]}
        spec: &spec {type: [object, "null"]}
        status: {type: object}
        outside: {type: integer, description: Its pods on nodes of no subset.}
        subsets: {type: array, items: {$ref: "#/components/schemas/Subset"}}
    Domain:
      required:
        [name, storedIn, spec, schedulerNames, nodeSelector, exclusive, enforce, volcano, nodes, pods, pending,
         podRequests, resources]
      properties:
        {name: *string, storedIn: *storedIn, spec: *spec, schedulerNames: *strings, nodeSelector: *strings,
         exclusive: *boolean, enforce: *boolean, volcano: *boolean, nodes: *strings, pods: *integer, pending: *integer,
         podRequests: *amounts, resources: *figures}
    Decision:
      required: [time, action, namespace, pod, podCreated, policy, subset, node, message, reasons, causes]
      properties:
        time: *time
        action: {enum: [placed, waiting, held, lifted, replaced]}
        namespace: *string
        pod: *string
        podCreated: *time
        policy: *maybeString
        subset: *maybeString
        node: {<<: *maybeString, description: Where it was expected to land. The scheduler chooses.}
        message: *string
        reasons: *reasons
        causes: *causes
    CronHpa:
      required: [namespace, name, storedIn, spec, status]
      properties: {namespace: *string, name: *string, storedIn: *storedIn, spec: *spec, status: {type: object}}
    Firing:
      required:
        [time, localTime, timeZone, namespace, name, job, target, targetSize, skipped, reason, replicasBefore, replicas,
         hpa]
      properties: &firingFields
        time: *time
        localTime: *string
        timeZone: *string
        namespace: *string
        name: *string
        job: *string
        target: *string
        targetSize: *integer
        skipped: *boolean
        reason: {<<: *maybeString, description: "Why it is skipped, or goes to another size than targetSize."}
        replicasBefore: *maybeInteger
        replicas: *maybeInteger
        hpa: {type: [object, "null"], required: [min, max], properties: {min: *integer, max: *integer}}
    PastFiring:
      required:
        [time, localTime, timeZone, namespace, name, job, target, targetSize, skipped, reason, replicasBefore, replicas,
         hpa, result, message, recorded]
      properties:
        <<: *firingFields
        result: {enum: [Succeed, Failed, Skipped, DryRun]}
        message: *string
        recorded: *time
    ForecastFiring:
      required:
        [time, localTime, timeZone, namespace, name, job, target, targetSize, skipped, reason, replicasBefore, replicas,
         hpa, fits, verdict, running, pending, subsets, reasons, causes, nodesNeeded, like]
      properties:
        <<: *firingFields
        fits: {type: [boolean, "null"]}
        verdict: {enum: [fits, needs-nodes, cant-fit, unknown]}
        running: *maybeInteger
        pending: *maybeInteger
        subsets: *amounts
        reasons: *reasons
        causes: *causes
        nodesNeeded: *maybeInteger
        like: *maybeString
    Point:
      required: [time, resources]
      properties: {time: *time, resources: *figures}
    AmountChange:
      required: [before, after, change]
      properties: {before: *integer, after: *integer, change: *integer}
    RequestChange:
      required: [podsBefore, podsAfter, resources]
      properties: &changeFields
        podsBefore: *integer
        podsAfter: *integer
        resources: {type: object, additionalProperties: {$ref: "#/components/schemas/AmountChange"}}
    WorkloadChange:
      required: [podsBefore, podsAfter, resources, namespace, kind, name]
      properties: {<<: *changeFields, namespace: *string, kind: *string, name: *string}
    Consumption:
      required:
        [name, pods, podHours, measuredPodHours, requestedCoreHours, usedCoreHours, requestedGiBHours, usedGiBHours,
         otherRequestedHours]
      properties:
        name: {<<: *maybeString, description: Null for the pods that lack the label.}
        pods: *integer
        podHours: {type: number, description: How long its pods had a node.}
        measuredPodHours: {type: number, description: How long their use was measured.}
        requestedCoreHours: *maybeNumber
        usedCoreHours: *maybeNumber
        requestedGiBHours: *maybeNumber
        usedGiBHours: *maybeNumber
        otherRequestedHours: {type: object, additionalProperties: *number}
    Sizing:
      required: [request, limit, recommendedRequest, recommendedLimit, p95, peak, lowerBound, freed]
      properties:
        request: *maybeInteger
        limit: *maybeInteger
        recommendedRequest: *maybeInteger
        recommendedLimit: *maybeInteger
        p95: *maybeInteger
        peak: *maybeInteger
        lowerBound: {type: boolean, description: A limit cut its use short.}
        freed: {<<: *maybeInteger, description: Over its placed pods. Negative where it needs more.}
    BackTest:
      description: How the last day went against what the days before it would have recommended.
      required: [heldOutSeconds, cpuAboveRequest, memoryAboveRequest, memoryAboveLimit]
      properties:
        heldOutSeconds: *number
        cpuAboveRequest: {type: number, description: A share of the reports.}
        memoryAboveRequest: *number
        memoryAboveLimit: *boolean
    Recommendation:
      required: [namespace, kind, workload, container, pods, state, observedSeconds, resources, notes, patch, backTest]
      properties:
        namespace: *string
        kind: *string
        workload: *string
        container: *string
        pods: *integer
        state: {enum: [ready, too-little-data]}
        observedSeconds: {type: number, description: Over all its pods.}
        resources: {type: object, additionalProperties: {$ref: "#/components/schemas/Sizing"}}
        notes: *strings
        patch: {type: [object, "null"], description: A strategic merge patch for the workload.}
        backTest: {anyOf: [{$ref: "#/components/schemas/BackTest"}, *none]}
    Storage:
      required:
        [state, format, fileBytes, usedBytes, maxBytes, retentionSeconds, oldest, oldestSamples, unsealedHours,
         queuedReports]
      properties:
        state: {enum: [ok, full]}
        format: *integer
        fileBytes: *integer
        usedBytes: {type: integer, description: Less the free pages in it.}
        maxBytes: *maybeInteger
        retentionSeconds: *number
        oldest: {<<: *maybeString, description: The earliest time that `at` takes.}
        oldestSamples: {<<: *maybeString, description: From when each report is kept.}
        unsealedHours: {type: integer, description: Nodes' past hours that are not compressed yet.}
        queuedReports: {type: integer, description: Those that wait for the remote store.}
    Check:
      required: [file, object, valid, error]
      properties: {file: *maybeString, object: *string, valid: *boolean, error: *maybeString}
    ReleasedPod:
      required: [namespace, name]
      properties: {namespace: *string, name: *string}
    Caller:
      required: [name, role, mayRegisterResources]
      properties:
        name: *string
        role:
          enum: [administrator, reader, node, limited]
          description: A caller is limited if Kubernetes doesn't let them list all nodes and pods.
        mayRegisterResources: *boolean
    Receipt:
      required: [duplicate, extendedResources, sendDelaySeconds]
      properties:
        duplicate: *boolean
        extendedResources: {type: [object, "null"], properties: {set: *amounts, remove: *strings}}
        sendDelaySeconds: {type: number, description: How long after a measurement to send it.}
    Report:
      required: [node, spool, sequence, time]
      properties:
        node: *string
        spool: *string
        sequence: *integer
        time: *time
        intervalSeconds: *number
        coveredSeconds: *number
        hierarchy: {enum: [v1, v2, hybrid]}
        pageSize: *integer
        capacity: *amounts
        limits: *amounts
        unbounded: *amounts
        overcommit: {properties: {cpu: *number, memory: *number}}
        cpuUsed: *maybeInteger
        cpuPeak: *maybeInteger
        memoryUsed: *maybeInteger
        memoryPeak: *maybeInteger
        pressure: *pressure
        notices: *strings
        resourceErrors: *labels
        cgroups: {type: array, items: {$ref: "#/components/schemas/ReportedCgroup"}}
        kills: {type: array, items: {$ref: "#/components/schemas/ReportedKill"}}
  responses:
    Error:
      description: What went wrong
      content:
        application/json:
          schema:
            required: [error]
            properties: {error: {$ref: "#/components/schemas/Failure"}}
    Nodes:
      description: "Nodes, or with groupBy their groups"
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items:
                type: array
                items:
                  {anyOf: [{$ref: "#/components/schemas/Node"}, {$ref: "#/components/schemas/NodeGroup"}]}
              warnings: *strings
              notices: &notices
                description: The warnings as data, in the same order.
                type: array
                items: {$ref: "#/components/schemas/Notice"}
              continue: *string
    Cluster:
      description: The total
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/ClusterTotal"}}
              warnings: *strings
              notices: *notices
    Pods:
      description: Pods
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Pod"}}
              warnings: *strings
              notices: *notices
              continue: *string
    PodGroups:
      description: Namespaces or workloads
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/PodGroup"}}
              warnings: *strings
              notices: *notices
              continue: *string
    Cgroups:
      description: Cgroups
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Cgroup"}}
              warnings: *strings
              notices: *notices
              continue: *string
    History:
      description: Steps. One about which nothing is known is left out
      content:
        application/json:
          schema:
            required: [items, warnings, notices, stepSeconds]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Point"}}
              warnings: *strings
              notices: *notices
              stepSeconds: *number
    Diff:
      description: Workloads
      content:
        application/json:
          schema:
            required: [items, warnings, notices, since, until, total]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/WorkloadChange"}}
              warnings: *strings
              notices: *notices
              since: *time
              until: *time
              total: {$ref: "#/components/schemas/RequestChange"}
    Usage:
      description: Groups of pods
      content:
        application/json:
          schema:
            required: [items, warnings, notices, from, until]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Consumption"}}
              warnings: *strings
              notices: *notices
              from: *time
              until: *time
    Recommendations:
      description: Containers of workloads
      content:
        application/json:
          schema:
            required: [items, warnings, notices, freed]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Recommendation"}}
              warnings: *strings
              notices: *notices
              freed: {<<: *amounts, description: The sum over this page.}
              continue: *string
    Storage:
      description: The history file
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Storage"}}
              warnings: *strings
              notices: *notices
    Kills:
      description: Kills
      content:
        application/json:
          schema:
            required: [items, warnings, notices, cursor]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Kill"}}
              warnings: *strings
              notices: *notices
              cursor: *integer
              continue: *string
    Findings:
      description: Findings
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Finding"}}
              warnings: *strings
              notices: *notices
    Resources:
      description: Extended resources
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/ExtendedResource"}}
              warnings: *strings
              notices: *notices
    Receipt:
      description: The report is stored
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Receipt"}}
              warnings: *strings
              notices: *notices
    Caller:
      description: One item
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Caller"}}
              warnings: *strings
              notices: *notices
    Placements:
      description: One item for each workload
      content:
        application/json:
          schema:
            required: [items, warnings, notices, fits]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Placement"}}
              warnings: *strings
              notices: *notices
              fits: {type: boolean, description: Nothing stays Pending or blocks the drain.}
              addedNodes: *strings
              nodesNeeded: *maybeInteger
              drained: *strings
              blockers: {type: array, items: {$ref: "#/components/schemas/Blocker"}}
    Why:
      description: "Nodes, nearest first"
      content:
        application/json:
          schema:
            required: [items, warnings, notices, fits, summary, subset, nearest, change, events]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/NodeFit"}}
              warnings: *strings
              notices: *notices
              fits: *boolean
              summary: *string
              subset: *maybeString
              nearest: *maybeString
              change: *maybeString
              events: {type: array, items: {$ref: "#/components/schemas/PodEvent"}}
    Policies:
      description: Policies
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Policy"}}
              warnings: *strings
              notices: *notices
    Domains:
      description: Domains
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Domain"}}
              warnings: *strings
              notices: *notices
    Decisions:
      description: Decisions
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Decision"}}
              warnings: *strings
              notices: *notices
    Checks:
      description: One item for each object
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Check"}}
              warnings: *strings
              notices: *notices
    Released:
      description: The pods
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/ReleasedPod"}}
              warnings: *strings
              notices: *notices
    Firings:
      description: Coming firings
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Firing"}}
              warnings: *strings
              notices: *notices
              continue: *string
    PastFirings:
      description: Past firings
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/PastFiring"}}
              warnings: *strings
              notices: *notices
    Forecast:
      description: "Coming firings, each with its verdict"
      content:
        application/json:
          schema:
            required: [items, warnings, notices, fits]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/ForecastFiring"}}
              warnings: *strings
              notices: *notices
              fits: {type: boolean, description: Whether all of them fit.}
    Schedules:
      description: Schedules
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/CronHpa"}}
              warnings: *strings
              notices: *notices
