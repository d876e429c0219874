openapi: 3.1.0
info:
  title: Allot
  version: v1
  description: >
    CPU is whole millicores, and every other resource a whole number of bytes, devices or pods. Times are RFC 3339 in
    UTC. What is unknown or unlimited is null. Later releases may add fields. An unknown query parameter is refused.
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
      responses: &firings {"200": {$ref: "#/components/responses/Firings"}, default: *error}
  /api/v1/forecast:
    get:
      summary: Whether each coming firing fits, with all schedules played together. A week, unless told otherwise
      parameters: [*namespace, *schedule, *ahead, *span, *timeZone, *at]
      responses: *firings
  /api/v1/firings:
    get:
      summary: The newest past firings, skips and failures, 1,000 unless limit says otherwise, in order of time
      parameters: [*namespace, *schedule, *from, *until, *limit, *at]
      responses: *firings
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
    Figures:
      type: object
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
    Node:
      required: [name, kind, pods, stale, resources]
      properties:
        name: *string
        kind: {enum: [node, host]}
        labels: &labels {$ref: "#/components/schemas/Labels"}
        ready: {type: [boolean, "null"]}
        unschedulable: &boolean {type: boolean}
        pods: &integer {type: integer}
        stale: *boolean
        usedSource: &usedSource {enum: [agent, metrics.k8s.io, null]}
        agent:
          type: [object, "null"]
          properties:
            lastReport: &time {type: string, format: date-time}
            hierarchy: *string
            pressure: &pressure {$ref: "#/components/schemas/Pressure"}
            notices: &strings {type: array, items: *string}
        resources: &figures {$ref: "#/components/schemas/Resources"}
    NodeGroup:
      required: [name, nodes, pods, resources]
      properties:
        name: &maybeString {type: [string, "null"]}
        nodes: *integer
        pods: *integer
        unmeasured: &unmeasured {type: integer, description: Members that used leaves out.}
        pending: {type: integer, description: "In the cluster's total, pods on no node."}
        pendingRequests: &amounts {type: object, additionalProperties: *integer}
        resources: *figures
    Pod:
      required: [namespace, name, node, qos, resources, containers]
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
        containers:
          type: array
          items:
            required: [name, type, resources]
            properties:
              name: *string
              type: {enum: [app, sidecar, init]}
              restarts: *maybeInteger
              resources: *figures
              cgroup: *maybeString
              enforced:
                type: [object, "null"]
                properties: &enforced
                  {cpuShares: *maybeInteger, cpuWeight: *maybeInteger, cpuLimit: *maybeInteger, memoryLimit: *maybeInteger}
              cpuUnderContention: *maybeInteger
              cpuThrottled: *maybeNumber
              pressure: *pressure
    PodGroup:
      required: [namespace, name, pods, resources]
      properties:
        {namespace: *string, kind: *string, name: *string, pods: *integer, pending: *integer, unmeasured: *unmeasured,
         resources: *figures}
    Cgroup:
      required: [path]
      properties:
        <<: *enforced
        node: *string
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
        resources: *figures
    Kill:
      required: [id, time]
      properties:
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
        memory: {type: array, items: {properties: {time: *time, used: *integer}}}
        largest:
          type: array
          items:
            properties:
              {cgroup: *string, namespace: *maybeString, pod: *maybeString, container: *maybeString, used: *integer}
    Finding:
      required: [type, severity, object, message, advice, evidence]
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
    ExtendedResource:
      required: [resource, quantity, nodeSelector, nodes]
      properties:
        resource: *string
        name: {<<: *maybeString, description: "Null where agents' flags set it, or it is being removed."}
        quantity: *maybeInteger
        nodeSelector: {type: [object, "null"], additionalProperties: *string}
        storedIn: {enum: [cluster, database, file, null]}
        nodes:
          type: array
          items:
            properties:
              node: *string
              state: {enum: [ready, pending, removing, failed]}
              wanted: *maybeInteger
              applied: *maybeInteger
              allocatable: *maybeInteger
              requested: *integer
              error: *maybeString
              patch: {type: array, description: The JSON Patch that the agent has yet to send.}
    Placement:
      required: [name, add, remove, pending]
      properties:
        namespace: *string
        kind: *string
        name: *string
        policy: *maybeString
        existing: *integer
        add: &spots
          type: array
          description: One entry for each pod. `remove` is in scale-in order.
          items:
            properties:
              pod: {type: string, description: Where it exists or replaces one that does.}
              node: *maybeString
              subset: *maybeString
              reasons: &reasons
                type: object
                description: kube-scheduler's wording, and a count of nodes; 0 for a reason that is no node's.
                additionalProperties: *integer
        remove: *spots
        pending: *spots
        max: *integer
        limitedBy: *reasons
        feasible: *strings
    Policy:
      properties:
        namespace: *string
        name: *string
        storedIn: &storedIn {enum: [cluster, database, file, null]}
        spec: &spec {type: [object, "null"]}
        status: {type: object}
        outside: {type: integer, description: Its pods on nodes of no subset.}
        subsets:
          type: array
          items:
            properties:
              {name: *string, maxReplicas: *maybeInteger, pods: *integer, waiting: *integer, podRequests: *amounts,
               nodes: *integer, resources: *figures}
    Domain:
      required: [name, nodes, resources]
      properties:
        {name: *string, storedIn: *storedIn, spec: *spec, schedulerNames: *strings, nodeSelector: *strings,
         exclusive: *boolean, enforce: *boolean, volcano: *boolean, nodes: *strings, pods: *integer, pending: *integer,
         podRequests: *amounts, resources: *figures}
    Decision:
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
    Firing:
      required: [time, name, job, targetSize, skipped, replicas, hpa]
      properties:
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
        hpa: {type: [object, "null"], properties: {min: *integer, max: *integer}}
        # Of a past firing:
        result: {enum: [Succeed, Failed, Skipped, DryRun]}
        message: *string
        recorded: *time
        # In a forecast:
        fits: {type: [boolean, "null"]}
        verdict: {enum: [fits, needs-nodes, cant-fit, unknown]}
        running: *maybeInteger
        pending: *maybeInteger
        subsets: *amounts
        reasons: *reasons
        nodesNeeded: *maybeInteger
        like: *maybeString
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
        cgroups: {type: array, items: {$ref: "#/components/schemas/Cgroup"}}
        kills: {type: array, items: {$ref: "#/components/schemas/Kill"}}
  responses:
    Error:
      description: What went wrong
      content:
        application/json:
          schema:
            required: [error]
            properties: {error: {required: [code, message], properties: {code: *string, message: *string}}}
    Nodes:
      description: "Nodes, or their groups"
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items:
                type: array
                items:
                  {anyOf: [{$ref: "#/components/schemas/Node"}, {$ref: "#/components/schemas/NodeGroup"}]}
              warnings: *strings
              continue: *string
    Cluster:
      description: The total
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/NodeGroup"}}
              warnings: *strings
    Pods:
      description: Pods
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Pod"}}
              warnings: *strings
              continue: *string
    PodGroups:
      description: Namespaces or workloads
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/PodGroup"}}
              warnings: *strings
              continue: *string
    Cgroups:
      description: Cgroups
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Cgroup"}}
              warnings: *strings
              continue: *string
    History:
      description: Steps. One about which nothing is known is left out
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items:
                type: array
                items:
                  {properties: {time: *time, resources: *figures}}
              warnings: *strings
              stepSeconds: *number
    Diff:
      description: Workloads
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items:
                type: array
                items:
                  properties:
                    namespace: *string
                    kind: *string
                    name: *string
                    podsBefore: *integer
                    podsAfter: *integer
                    resources: &moves
                      type: object
                      additionalProperties: {properties: {before: *integer, after: *integer, change: *integer}}
              warnings: *strings
              since: *time
              until: *time
              total: {properties: {podsBefore: *integer, podsAfter: *integer, resources: *moves}}
    Usage:
      description: Groups of pods
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items:
                type: array
                items:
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
              warnings: *strings
              from: *time
              until: *time
    Recommendations:
      description: Containers of workloads
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items:
                type: array
                items:
                  properties:
                    namespace: *string
                    kind: *string
                    workload: *string
                    container: *string
                    pods: *integer
                    state: {enum: [ready, too-little-data]}
                    observedSeconds: {type: number, description: Over all its pods.}
                    resources:
                      type: object
                      additionalProperties:
                        properties:
                          request: *maybeInteger
                          limit: *maybeInteger
                          recommendedRequest: *maybeInteger
                          recommendedLimit: *maybeInteger
                          p95: *maybeInteger
                          peak: *maybeInteger
                          lowerBound: {type: boolean, description: A limit cut its use short.}
                          freed: {<<: *maybeInteger, description: Over its placed pods. Negative where it needs more.}
                    notes: *strings
                    patch: {type: [object, "null"], description: A strategic merge patch for the workload.}
                    backTest:
                      description: How the last day went against what the days before it would have recommended.
                      type: [object, "null"]
                      properties:
                        heldOutSeconds: *number
                        cpuAboveRequest: {type: number, description: A share of the reports.}
                        memoryAboveRequest: *number
                        memoryAboveLimit: *boolean
              warnings: *strings
              freed: {<<: *amounts, description: The sum over this page.}
              continue: *string
    Storage:
      description: The history file
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items:
                type: array
                items:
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
              warnings: *strings
    Kills:
      description: Kills
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Kill"}}
              warnings: *strings
              continue: *string
              cursor: *integer
    Findings:
      description: Findings
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Finding"}}
              warnings: *strings
    Resources:
      description: Extended resources
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/ExtendedResource"}}
              warnings: *strings
    Receipt:
      description: The report is stored
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items:
                type: array
                items:
                  properties:
                    duplicate: *boolean
                    extendedResources: {properties: {set: *amounts, remove: *strings}}
                    sendDelaySeconds: {type: number, description: How long after a measurement to send it.}
              warnings: *strings
    Caller:
      description: One item
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items:
                type: array
                items:
                  properties:
                    name: *string
                    role:
                      enum: [administrator, reader, node, limited]
                      description: limited is whoever Kubernetes doesn't let list all nodes and pods.
                    mayRegisterResources: *boolean
              warnings: *strings
    Placements:
      description: One item for each workload
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Placement"}}
              warnings: *strings
              fits: {type: boolean, description: Nothing stays Pending or blocks the drain.}
              addedNodes: *strings
              nodesNeeded: *maybeInteger
              drained: *strings
              blockers: {type: array, items: {properties: {object: *string, reason: *string}}}
    Why:
      description: "Nodes. `reasons` are those that kube-scheduler reports, and `obstacles` all"
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items:
                type: array
                items:
                  {properties: {node: *string, fits: *boolean, reasons: *strings, obstacles: *strings, missing: *amounts}}
              warnings: *strings
              fits: *boolean
              summary: *string
              subset: *maybeString
              nearest: *maybeString
              change: *maybeString
              events:
                type: array
                items: {properties: {time: *maybeString, source: *string, reason: *string, message: *string}}
    Policies:
      description: Policies
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Policy"}}
              warnings: *strings
    Domains:
      description: Domains
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Domain"}}
              warnings: *strings
    Decisions:
      description: Decisions
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Decision"}}
              warnings: *strings
    Checks:
      description: One item for each object
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items:
                type: array
                items:
                  {properties: {file: *maybeString, object: *string, valid: *boolean, error: *maybeString}}
              warnings: *strings
    Released:
      description: The pods
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items:
                type: array
                items:
                  {properties: {namespace: *string, name: *string}}
              warnings: *strings
    Firings:
      description: Firings
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Firing"}}
              warnings: *strings
              continue: *string
              fits: {type: boolean, description: "In a forecast, whether all do."}
    Schedules:
      description: Schedules
      content:
        application/json:
          schema:
            required: [items, warnings]
            properties:
              items:
                type: array
                items:
                  properties: {namespace: *string, name: *string, storedIn: *storedIn, spec: *spec, status: {type: object}}
              warnings: *strings
