openapi: 3.1.0
info:
  title: Allot
  version: v1
  description: >
    CPU is whole millicores, and every other resource a whole number of bytes, devices or pods. Times are RFC 3339 in
    UTC. What is unknown or unlimited is null. Later releases may add fields. An unknown query parameter is refused.
    Messages are for people and may be reworded, so programs should look at `code` and `reason` fields instead.
    The header Allot-Timeout, such as `30s`, gives a deadline to a request that changes nothing. Past it the answer is
    504. Answers are compressed for a caller whose Accept-Encoding allows gzip.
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
          description: >-
            name, pods or RESOURCE.FIGURE, with '-' in front for largest first. Pods also sort by node and state,
            namespaces by pending, and workloads by pending and kind.
        - &limit {name: limit, in: query, schema: {type: integer, minimum: 1}}
        - &continue {name: continue, in: query, schema: {type: string}, description: From the page before.}
        - &offset {name: offset, in: query, schema: {type: integer}, description: "Skips so many, and gives `total`."}
        - &search {name: search, in: query, schema: {type: string}, description: "A part of the name, or of NAMESPACE/NAME."}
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
        - *offset
        - {name: pending, in: query, schema: {type: boolean}, description: Only unfinished pods on no node.}
        - *search
        - *at
      responses: {"200": {$ref: "#/components/responses/Pods"}, default: *error}
  /api/v1/namespaces:
    get:
      summary: Sums over the unfinished pods that match, by namespace
      parameters: [*labelSelector, *namespace, *node, *sort, *limit, *continue, *offset, *search, *at]
      responses: {"200": {$ref: "#/components/responses/PodGroups"}, default: *error}
  /api/v1/workloads:
    get:
      summary: Sums over the unfinished pods that match, by workload
      parameters: [*labelSelector, *namespace, *node, *workload, *sort, *limit, *continue, *offset, *search, *at]
      responses: {"200": {$ref: "#/components/responses/PodGroups"}, default: *error}
  /api/v1/cgroups:
    get:
      summary: The cgroups in the last report of each agent that is not silent
      parameters:
        - *labelSelector
        - *node
        - {name: kind, in: query, schema: &cgroupKind {enum: [service, container, pod, sandbox, kubepods, other]}}
        - {name: path, in: query, schema: {type: string}, description: Only paths that start so.}
        - *search
        - {name: stale, in: query, schema: {type: boolean}, description: Also the last report of each silent agent.}
        - *sort
        - *limit
        - *continue
        - *offset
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
        - &cgroup {name: cgroup, in: query, schema: {type: string}, description: The path of a cgroup.}
        - &from {name: from, in: query, schema: {type: string}, description: "Included. A time, or an age such as 90m."}
        - &until {name: until, in: query, schema: {type: string}, description: Excluded.}
        - {name: step, in: query, schema: {type: string, examples: [5m]}}
        - {name: everyStep, in: query, schema: {type: boolean}, description: Also steps with requests but no use.}
        - *at
      responses: {"200": {$ref: "#/components/responses/History"}, default: *error}
  /api/v1/slow:
    get:
      summary: What a pod, a workload or a cgroup lost its time to, largest first. The last hour unless a range is given
      parameters: [*node, *namespace, *workload, *pod, *container, *cgroup, *from, *until, *at]
      responses: {"200": {$ref: "#/components/responses/Slowdowns"}, default: *error}
  /api/v1/unused:
    get:
      summary: What each node's pods request and have never used together. The last week unless from is given
      parameters: [*labelSelector, *node, *from, *at]
      responses: {"200": {$ref: "#/components/responses/Unused"}, default: *error}
  /api/v1/notifications/test:
    post:
      summary: Sends a sample to each receiver, and says what each answered
      responses: {"200": {$ref: "#/components/responses/Samples"}, default: *error}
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
  /api/v1/cost:
    get:
      summary: What the nodes cost and who takes it, for an hour now or over a range. The items add up to the total
      parameters: &costParameters
        - name: groupBy
          in: query
          schema: {type: string, default: namespace}
          description: "namespace, workload, pod, node, label:KEY or namespace-label:KEY. Several, with commas."
        - *namespace
        - *labelSelector
        - {name: shareIdle, in: query, schema: {type: boolean}, description: Spread what is idle over the others.}
        - {name: share, in: query, schema: {type: string}, description: "Namespaces whose cost is spread, with commas."}
        - *from
        - *until
        - *at
      responses: {"200": {$ref: "#/components/responses/Cost"}, default: *error}
    post:
      summary: The same at the prices in the body. Changes nothing
      parameters: *costParameters
      requestBody: {description: PriceLists, content: {application/yaml: {}, application/json: {}}}
      responses: {"200": {$ref: "#/components/responses/Cost"}, default: *error}
  /api/v1/plans:
    post:
      summary: A plan of one of five kinds. Changes nothing. 503 past the share of what-ifs
      parameters:
        - {name: kind, in: query, required: true, schema: &planKind {enum: [consolidate, outage, replace, room, nodes]}}
        - {name: labelSelector, in: query, schema: {type: string}, description: "The nodes that may go, or go dark."}
        - {name: headroom, in: query, schema: {type: string, examples: [20%]}, description: For consolidate.}
        - {name: survive, in: query, schema: {type: string}, description: For consolidate. A node label.}
        - {name: by, in: query, schema: {type: string}, description: For outage. A node label.}
        - {name: replace, in: query, schema: {type: string}, description: A node's name or a selector. May be repeated.}
        - name: like
          in: query
          schema: {type: string}
          description: A node in the body or the cluster. May be repeated. Without it, the body's Nodes are meant.
        - {name: minSurge, in: query, schema: {type: integer}, description: For replace.}
        - {name: for, in: query, schema: {type: string}, description: "For room. A pod, or a workload as KIND/NAME."}
        - {name: namespace, in: query, schema: {type: string}, description: Of what `for` names.}
        - {name: wholeCluster, in: query, schema: {type: boolean}, description: For nodes. They replace today's.}
        - *at
      requestBody:
        description: Nodes to copy, PriceLists and a KubeSchedulerConfiguration. It may be empty.
        content: {application/yaml: {}, application/json: {}}
      responses: {"200": {$ref: "#/components/responses/Plan"}, default: *error}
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
        - {name: risk, in: query, schema: {enum: [low, normal, high], default: normal}}
        - {name: requestsOnly, in: query, schema: {type: boolean}, description: Patches leave limits as they are.}
        - {name: minChange, in: query, schema: {type: string, default: 10%}, description: Patches leave out smaller changes.}
        - {name: countNodes, in: query, schema: {type: boolean}, description: Give `savings.nodes` for more than 200 nodes too.}
        - *limit
        - *continue
        - *at
      responses: {"200": {$ref: "#/components/responses/Recommendations"}, default: *error}
  /api/v1/resizes:
    get:
      summary: The sizing controller's newest actions, 1,000 unless limit says otherwise, in order of time
      parameters: [*namespace, *pod, *workload, *from, *until, *limit, *at]
      responses: {"200": {$ref: "#/components/responses/Resizes"}, default: *error}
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
        - name: sort
          in: query
          schema: {enum: [time, -time, victim, -victim, process, -process, node, -node, kills, -kills]}
          description: With this, groupBy or offset, the items are in this order, or newest first, and there is a total.
        - {name: groupBy, in: query, schema: {enum: [victim]}, description: "Each victim's newest kill, with their number."}
        - *offset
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
        - {name: node, in: query, schema: &names {type: array, items: {type: string}}, description: May be repeated.}
        - *namespace
        - *workload
        - {name: type, in: query, schema: *names, description: May be repeated. An unknown type is refused.}
        - {name: severity, in: query, schema: &severity {enum: [info, warning, critical]}, description: At least.}
        - {name: state, in: query, schema: {enum: [open, accepted, closed, all], default: open}}
        - *from
        - *until
        - *limit
        - *continue
        - *at
        - name: groupBy
          in: query
          schema: {enum: [object, type]}
          description: Each object's findings follow its worst one, or each type has only its worst. It gives the totals.
        - *offset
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
      summary: Where the body's pods and workloads would go. Changes nothing. 503 past the share of what-ifs
      parameters:
        - {name: namespace, in: query, schema: {type: string}, description: For objects that name none.}
        - {name: replicas, in: query, schema: {type: integer}}
        - {name: strategy, in: query, schema: {enum: [least-requested, most-requested]}}
        - {name: max, in: query, schema: {type: boolean}, description: Add pods for as long as they fit.}
        - {name: hpaMax, in: query, schema: {type: boolean}, description: Every HPA is at its maxReplicas.}
        - {name: drain, in: query, schema: *names, description: A node's name or a label selector. May be repeated.}
        - {name: like, in: query, schema: *names, description: A node in the body or the cluster. May be repeated.}
        - {name: addNodes, in: query, schema: {type: integer}, description: "Without it, as many as are needed."}
        - {name: explain, in: query, schema: {type: boolean}, description: Score the nodes that a first pod fits.}
        - {name: workload, in: query, schema: *names, description: "The cluster's KIND/NAME or NAME. May be repeated."}
        - *at
      requestBody: &manifests {description: Manifests, content: {application/yaml: {}, application/json: {}}}
      responses: {"200": {$ref: "#/components/responses/Placements"}, default: *error}
  /api/v1/namespaces/{namespace}/pods/{name}/why:
    parameters: &namespaced
      - {name: namespace, in: path, required: true, schema: {type: string}}
      - &name {name: name, in: path, required: true, schema: {type: string}}
    get:
      summary: What keeps a pod off each node, nearest first, or from starting on its own
      parameters: [*at]
      responses: {"200": {$ref: "#/components/responses/Why"}, default: *error}
  /api/v1/why:
    get:
      summary: What is stuck, by cause, most pods first. 503 past the share of what-ifs
      parameters: [*namespace, *workload, *at]
      responses: {"200": {$ref: "#/components/responses/Stuck"}, default: *error}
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
      parameters:
        - *namespace
        - *schedule
        - *ahead
        - *span
        - *timeZone
        - name: overview
          in: query
          schema: {type: boolean}
          description: Adds the skips, thins out frequent firings, and ends early where it would refuse the range.
        - *at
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
    Verdict:
      description: It is unknown where something that Allot could not read, or doesn't model, could change the answer.
      enum: ["yes", "no", unknown]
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
      description: The share of time in which some task stalled, and in which all of them did.
      properties:
        {cpu: *maybeNumber, memory: *maybeNumber, io: *maybeNumber, cpuFull: *maybeNumber, memoryFull: *maybeNumber,
         ioFull: *maybeNumber}
    Activity:
      description: What tells the cause of a stall. A figure that is not known is left out.
      properties:
        throttledTime: {type: number, description: The share of time in which its own CPU quota was used up.}
        cpuWaiting: {type: number, description: "Without pressure, the share in which its threads waited for a core."}
        swap: {type: number, description: Bytes.}
        ioRead: {type: number, description: Bytes a second.}
        ioWrite: {type: number, description: Bytes a second.}
        limitHits: {type: number, description: How often in a second its memory reached its limit.}
        refaults: {type: number, description: The pages a second that were read back after they were reclaimed.}
    Agent:
      required: [lastReport, hierarchy, pressure, notices]
      properties:
        lastReport: &time {type: string, format: date-time}
        hierarchy: *string
        pressure: &pressure {$ref: "#/components/schemas/Pressure"}
        activity: &activity {$ref: "#/components/schemas/Activity"}
        notices: &strings {type: array, items: *string}
        readsKernelLog: {type: [boolean, "null"], description: Null where the agent doesn't say.}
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
      required: [name, kind, nodes, pods, unmeasured, resources]
      properties: &nodeGroupFields
        name: &maybeString {type: [string, "null"]}
        kind: {enum: [node, host], description: A group never has both Nodes and plain hosts.}
        nodes: *integer
        pods: *integer
        unmeasured: &unmeasured {type: integer, description: Members that `used` leaves out.}
        resources: *figures
        headroom:
          description: Null for plain hosts, and with `namespace`.
          anyOf: [{$ref: "#/components/schemas/Headroom"}, *none]
    Headroom:
      required: [usualPod, usualPodsThatFit, resources]
      properties:
        usualPod: {description: The median requests., anyOf: [{$ref: "#/components/schemas/Amounts"}, *none]}
        usualPodsThatFit: *maybeInteger
        resources:
          type: object
          additionalProperties:
            required: [usable, stranded, growthPerDay, runsOut]
            properties:
              usable: *integer
              stranded: {type: integer, description: "Free, but of no use to the usual pod."}
              growthPerDay: {<<: *maybeInteger, description: Of requests. Null with less than two days of history.}
              runsOut: {<<: *maybeString, description: Null where that takes more than a year.}
    QuotaRunningOut:
      required: [namespace, name, key, used, hard, growthPerDay, runsOut]
      properties:
        {namespace: *string, name: *string, key: *string, used: *integer, hard: *integer, growthPerDay: {type: number},
         runsOut: *string}
    ClusterTotal:
      required: [name, kind, nodes, pods, unmeasured, resources, pending, pendingRequests, hosts]
      properties:
        <<: *nodeGroupFields
        pending: {type: integer, description: Pods on no node.}
        pendingRequests: &amounts {$ref: "#/components/schemas/Amounts"}
        quotasRunningOut:
          description: Those that do within a year. Null without a trend, or without the right to list quotas.
          type: [array, "null"]
          items: {$ref: "#/components/schemas/QuotaRunningOut"}
        hosts:
          description: The plain hosts beside a cluster, which the total leaves out. Without a cluster they are the total.
          anyOf: [{$ref: "#/components/schemas/NodeGroup"}, *none]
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
        waitingReason: {<<: *maybeString, description: Such as CrashLoopBackOff.}
        resources: *figures
        cgroup: *maybeString
        enforced: {anyOf: [{$ref: "#/components/schemas/Enforced"}, *none]}
        cpuUnderContention: *maybeInteger
        cpuThrottled: *maybeNumber
        pressure: *pressure
        activity: *activity
    Pod:
      required:
        [namespace, name, uid, node, phase, qos, workload, labels, planned, terminating, setByInitContainer, stale,
         usedSource, sandboxed, resources, containers]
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
        gated: {type: boolean, description: Allot's scheduling gate holds it.}
        setByInitContainer: *labels
        stale: *boolean
        usedSource: *usedSource
        sandboxed: {type: boolean, description: "Its agent sees it in a sandbox, so its containers' use is null."}
        resources: *figures
        containers: {type: array, items: {$ref: "#/components/schemas/Container"}}
    PodGroup:
      required: [namespace, name, pods, pending, unmeasured, resources]
      properties:
        namespace: *string
        kind: *string
        name: *string
        pods: *integer
        pending: *integer
        unmeasured: *unmeasured
        measuredRequests: {<<: *amounts, description: The CPU and memory that the pods in `used` request.}
        resources: *figures
        quotas:
          description: Of a namespace. Null for a caller who may not list them.
          type: [array, "null"]
          items: {$ref: "#/components/schemas/Quota"}
    Quota:
      required: [name, scopes, resources]
      properties:
        name: *string
        scopes: {<<: *strings, description: Such as `BestEffort` or `PriorityClass in (high)`.}
        resources:
          description: By the keys of `spec.hard`.
          type: object
          additionalProperties:
            required: [used, hard]
            properties:
              used: {<<: *maybeInteger, description: Null where Allot can't count it and the quota has no status.}
              hard: *integer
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
        activity: *activity
        coreMask: {type: integer, description: "The cores that it may use, if not all. Core N is bit N modulo 52."}
        oomKills: *maybeInteger
        gone: *boolean
        coveredSeconds: *number
        populated: {type: [boolean, "null"], description: Whether it or a cgroup below it has a process.}
    Cgroup:
      required: [node, path, kind, resources]
      properties: {<<: *cgroupFields, node: *string, stale: *boolean, resources: *figures}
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
      properties:
        <<: &killFields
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
          furthestAboveRequest:
            description: Where the node ran out of memory, and a pod used more than it requested.
            required: [name, used, request]
            properties: {name: *string, used: *integer, request: *integer}
        kills: {type: integer, description: With groupBy. How many the victim has had.}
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
        workload: {type: [string, "null"], description: KIND/NAME.}
        message: *string
        advice: *string
        evidence: {type: object}
        opened: *time
        closed: *maybeString
        accepted:
          type: [object, "null"]
          required: [by, reason, until]
          properties: {by: *string, reason: *maybeString, until: *maybeString}
    Slowdown:
      required: [container, cause, lostSeconds, share, first, last, neighbours, advice, cpuAfter]
      properties:
        container: {type: [string, "null"], description: Or a cgroup's path. Null for a whole pod in a sandbox.}
        cause: &slowCause {enum: [cpu-limit, neighbours, memory-limit, node-memory, io]}
        lostSeconds: {type: [number, "null"], description: Null where the kernel only points to this cause.}
        share: {type: [number, "null"], description: Of the time that was measured.}
        first: *time
        last: *time
        neighbours:
          description: The largest share first. Empty for a limited caller.
          type: array
          items:
            required: [name, share, used, request, aboveRequest]
            properties:
              name: {type: string, description: "Pod/NAMESPACE/NAME, or a cgroup's path."}
              share: *number
              used: {type: integer, description: "Millicores, bytes or bytes a second, by the cause."}
              request: *maybeInteger
              aboveRequest: {type: [boolean, "null"]}
        advice: *string
        cpuAfter: {type: [integer, "null"], description: The CPU that it would get after that change.}
    UnusedOnNode:
      required: [node, measuredSeconds, resources]
      properties:
        node: *string
        measuredSeconds: *number
        resources:
          type: object
          additionalProperties:
            required: [requested, peak, neverUsed]
            properties: {requested: *integer, peak: *maybeInteger, neverUsed: *maybeInteger}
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
        created: {type: boolean, description: In pending. False where the pod is never made.}
        reasons: &reasons {$ref: "#/components/schemas/Reasons"}
        causes: &causes {type: array, items: {$ref: "#/components/schemas/Cause"}}
    Victim:
      description: A pod that is preempted.
      required: [namespace, pod, node]
      properties: {namespace: *string, pod: *string, node: *string}
    Rollout:
      description: How far a changed template gets.
      required: [strategy, replicas, updated, complete]
      properties: {strategy: *string, replicas: *integer, updated: *integer, complete: *boolean}
    Placement:
      required: [namespace, kind, name, policy, existing, add, remove, pending, preempt, requests]
      properties:
        namespace: *string
        kind: *string
        name: *string
        policy: *maybeString
        existing: *integer
        add: &spots {type: array, items: {$ref: "#/components/schemas/Spot"}}
        remove: {<<: *spots, description: In scale-in order.}
        pending: *spots
        preempt: &victims {type: array, items: {$ref: "#/components/schemas/Victim"}}
        requests:
          description: The sum over its pods, before and after the change.
          required: [before, after]
          properties: {before: *amounts, after: *amounts}
        rollout: {$ref: "#/components/schemas/Rollout"}
        max: *integer
        limitedBy: *reasons
        limitedByCauses: *causes
        feasible: *strings
        scores: {type: object, additionalProperties: *amounts, description: "With explain, by node and then by plugin."}
    Blocker:
      description: What would stop a drain, or keep an autoscaler from removing a node.
      required: [object, reason, code]
      properties:
        object: *string
        reason: *string
        code: {type: string, description: "The kind of blocker, in kebab-case. Later releases add codes."}
    Money: {type: string, description: "An exact decimal with up to nine places, such as 0.19."}
    CostChange:
      required: [currency, nodesPerHour, nodesPerMonth, requestsPerHour, requestsPerMonth, unpricedNodes]
      properties:
        currency: *maybeString
        nodesPerHour: &money {$ref: "#/components/schemas/Money"}
        nodesPerMonth: *money
        requestsPerHour: *money
        requestsPerMonth: *money
        unpricedNodes: {<<: *strings, description: "They are a part of the change, but not of its sums."}
    CostItem:
      required: [name, keys, perHour, perMonth, resources, shared, efficiency]
      properties:
        name: {type: string, description: "The values of the keys with slashes between, or (idle), or (other)."}
        keys: {type: object, additionalProperties: *maybeString}
        cost: &maybeMoney {description: Only for a range., anyOf: [*money, *none]}
        perHour: &rate {anyOf: [*money, *none]}
        perMonth: *rate
        resources: {type: object, additionalProperties: *money, description: "Its own part, by resource."}
        shared: *money
        efficiency: {<<: *maybeNumber, description: "Use divided by requests, by their cost. Null where not measured."}
    PlanStep:
      required: [action, node, pod, to]
      properties:
        action: {enum: [add, cordon, evict, remove]}
        node: *string
        pod: {<<: *maybeString, description: NAMESPACE/NAME.}
        to: {<<: *maybeString, description: Where the pod's replacement is predicted to go.}
        like: {type: string, description: The node that a new one copies.}
        zone: *maybeString
        wave: *integer
        requests: {<<: *amounts, description: Of the evicted pod.}
    Harm:
      required: [object, recovers]
      properties: {object: *string, recovers: {type: boolean, description: It ends once the replacements run.}}
    Outage:
      required:
        [name, verdict, nodes, pods, pending, notReplaced, workloadsDown, budgetsBroken, nodesNeeded,
         nodesNeededByTemplate, costChange]
      properties:
        name: *string
        verdict: {$ref: "#/components/schemas/Verdict"}
        nodes: *integer
        pods: *integer
        pending:
          type: array
          items: {required: [pod, reasons, causes], properties: {pod: *string, reasons: *reasons, causes: *causes}}
        notReplaced: *strings
        workloadsDown: &harms {type: array, items: {$ref: "#/components/schemas/Harm"}}
        budgetsBroken: *harms
        nodesNeeded: {<<: *maybeInteger, description: For nothing to stay Pending. Null where no number would do.}
        nodesNeededByTemplate: *amounts
        costChange: &costChange {description: Null without prices., anyOf: [{$ref: "#/components/schemas/CostChange"}, *none]}
    NodeFit:
      description: What keeps a pod off one node.
      required: [node, fits, reasons, causes, obstacles, missing, blockedBy, heldFor]
      properties:
        node: *string
        fits: *boolean
        reasons: {<<: *strings, description: The reasons that kube-scheduler would report.}
        causes: {type: array, items: {$ref: "#/components/schemas/NodeCause"}}
        obstacles: {<<: *strings, description: "Every reason, also those that kube-scheduler would not get to."}
        missing: *amounts
        blockedBy: {<<: *strings, description: "The first pods behind a host port or an anti-affinity."}
        heldFor: {<<: *strings, description: The nominated pods that keep their room on it.}
    StuckPods:
      description: The pods of one workload that have one cause. The texts are about the first.
      required: [namespace, kind, name, count, pods, summary, details, change]
      properties:
        namespace: *string
        kind: *string
        name: *string
        count: *integer
        pods: {<<: *strings, description: The names of those that exist.}
        summary: *string
        details: *strings
        change: {<<: *maybeString, description: Only the ten largest workloads of a cause have one.}
    StuckGroup:
      required: [code, subject, text, verdict, count, workloads]
      properties:
        <<: *causeFields
        verdict: {enum: ["no", unknown]}
        count: {type: integer, description: "Pods, also those that were never created."}
        workloads: {type: array, items: {$ref: "#/components/schemas/StuckPods"}}
    PodEvent:
      required: [time, source, reason, message]
      properties: {time: *maybeString, source: *string, reason: *string, message: *string}
    Subset:
      required: [name, maxReplicas, pods, waiting, podRequests, nodes, resources]
      properties:
        {name: *string, maxReplicas: *maybeInteger, pods: *integer, waiting: *integer, podRequests: *amounts,
         maxReplicasRatio: *maybeNumber, nodes: *integer, resources: *figures}
    Policy:
      required: [namespace, name, storedIn, spec, status, outside, subsets]
      properties:
        namespace: *string
        name: *string
        storedIn: &storedIn {enum: [cluster, database, file, null]}
        spec: &spec {type: [object, "null"]}
        status: {type: object}
        outside: {type: integer, description: Its pods on nodes of no subset.}
        gated: {type: integer, description: Its pods that Allot's gate holds.}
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
        costChange: *costChange
    Point:
      required: [time, resources]
      properties: {time: *time, resources: *figures, cpuThrottled: *maybeNumber, pressure: *pressure, activity: *activity}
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
      required: [request, limit, recommendedRequest, recommendedLimit, patchRequest, patchLimit, p95, peak,
                 lowerBound, freed, why, savesPerMonth]
      properties:
        request: *maybeInteger
        limit: *maybeInteger
        recommendedRequest: *maybeInteger
        recommendedLimit: {<<: *maybeInteger, description: For CPU it is given even where a patch would set none.}
        patchRequest: {<<: *maybeInteger, description: What the workload's patch sets.}
        patchLimit: *maybeInteger
        why: *maybeString
        savesPerMonth: *rate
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
      required: [namespace, kind, workload, container, pods, state, injected, observedSeconds, resources, notes, patch,
                 backTest]
      properties:
        namespace: *string
        kind: *string
        workload: *string
        container: *string
        pods: *integer
        state: {enum: [ready, too-little-data]}
        injected: {type: boolean, description: "Its pods have it, and their template lacks it."}
        observedSeconds: {type: number, description: Over all its pods.}
        resources: {type: object, additionalProperties: {$ref: "#/components/schemas/Sizing"}}
        notes: *strings
        patch: {type: [object, "null"], description: This container's part of a patch whose verdict is yes.}
        backTest: {anyOf: [{$ref: "#/components/schemas/BackTest"}, *none]}
    WorkloadPatch:
      required: [namespace, apiVersion, kind, name, verdict, patch, savesPerMonth, notes]
      properties:
        namespace: *string
        apiVersion: *maybeString
        kind: *string
        name: *string
        verdict: {enum: ["yes", "no", unknown, null], description: Of applying it. Null where there is nothing to apply.}
        patch: {type: [object, "null"], description: A strategic merge patch for all its containers.}
        savesPerMonth: *rate
        notes: *strings
    Resize:
      required: [time, action, namespace, pod, workload, node, policy, before, after, change, evidence]
      properties:
        time: *time
        action: {enum: [admit, resize, prevent-kill, undo, withdraw, restore]}
        namespace: *string
        pod: *string
        workload: *string
        node: *maybeString
        policy: *string
        before: {type: object, description: The `resources` of each container by its name.}
        after: {type: object}
        change: *string
        evidence: *string
    Storage:
      required:
        [state, format, fileBytes, usedBytes, maxBytes, retentionSeconds, oldest, oldestSamples, unsealedHours,
         queuedReports]
      properties:
        state: {enum: [ok, full, damaged]}
        clockInDoubt: {type: boolean, description: "The machine's clock has jumped, and nothing is deleted by it yet."}
        format: *integer
        fileBytes: *integer
        usedBytes: {type: integer, description: Less the free pages in it.}
        maxBytes: *maybeInteger
        diskFreeBytes: {<<: *maybeInteger, description: On the file's disk.}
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
        readsKernelLog: {type: [boolean, "null"]}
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
        activity: *activity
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
              total: *integer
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
              total: *integer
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
              total: *integer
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
              total: *integer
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
            required: [items, warnings, notices, freed, workloads, savings]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Recommendation"}}
              warnings: *strings
              notices: *notices
              freed: {<<: *amounts, description: The sum over this page.}
              workloads: {type: array, items: {$ref: "#/components/schemas/WorkloadPatch"}}
              savings:
                description: Of this page's patches whose verdict is yes.
                required: [currency, requestsPerMonth, nodes, nodesPerMonth]
                properties:
                  currency: *maybeString
                  requestsPerMonth: *rate
                  nodes: {<<: *maybeInteger, description: How many more than today a consolidation could then remove.}
                  nodesPerMonth: *rate
              continue: *string
    Resizes:
      description: Resizes
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Resize"}}
              warnings: *strings
              notices: *notices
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
              total: *integer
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
              continue: *string
              accepted: {type: integer, description: How many open findings that match the filters are accepted.}
              total: *integer
              totalByType: *amounts
              totalBySeverity: *amounts
    Slowdowns:
      description: Slowdowns
      content:
        application/json:
          schema:
            required: [items, warnings, notices, measuredSeconds, unknownCauses]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Slowdown"}}
              warnings: *strings
              notices: *notices
              measuredSeconds: *number
              unknownCauses: {type: array, items: *slowCause}
    Unused:
      description: Unused requests
      content:
        application/json:
          schema:
            required: [items, warnings, notices, neverUsed]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/UnusedOnNode"}}
              warnings: *strings
              notices: *notices
              neverUsed: *amounts
    Samples:
      description: What each receiver answered
      content:
        application/json:
          schema:
            required: [items, warnings, notices]
            properties:
              items:
                type: array
                items: {required: [receiver, failure], properties: {receiver: *string, failure: *maybeString}}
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
              time: {<<: *time, description: By the aggregator's clock.}
              warnings: *strings
              notices: *notices
    Placements:
      description: One item for each workload
      content:
        application/json:
          schema:
            required: [items, warnings, notices, fits, verdict, unknown]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Placement"}}
              warnings: *strings
              notices: *notices
              fits: &fits {type: boolean, description: True only where the verdict is yes.}
              verdict: &verdict {$ref: "#/components/schemas/Verdict"}
              unknown: &unknown {<<: *notices, description: What Allot could not read or doesn't model.}
              addedNodes: *strings
              nodesNeeded: {<<: *maybeInteger, description: For the pods that new nodes help. Null if they help none.}
              nodesNeededByTemplate: {<<: *amounts, description: By the name that was given as like.}
              drained: *strings
              costChange: *costChange
              limited: &limited {const: true, description: "The caller has rights in one namespace, so nodes are left out."}
              blockers: &blockers {type: array, items: {$ref: "#/components/schemas/Blocker"}}
              holds: {<<: *blockers, description: What keeps an autoscaler from removing the node. It is no blocker.}
    Plan:
      description: Steps in order, or one item for each outage
      content:
        application/json:
          schema:
            required: [items, warnings, notices, kind, fits, verdict, unknown]
            properties:
              items:
                type: array
                items: {anyOf: [{$ref: "#/components/schemas/PlanStep"}, {$ref: "#/components/schemas/Outage"}]}
              warnings: *strings
              notices: *notices
              kind: *planKind
              fits: *fits
              verdict: *verdict
              unknown: *unknown
              blockers: *blockers
              kept:
                description: The nodes that stay, and what holds each.
                type: array
                items: {required: [node, holds], properties: {node: *string, holds: *blockers}}
              starts: {<<: *strings, description: The Pending pods that get a node.}
              uncordon: {<<: *strings, description: The nodes to uncordon after the last step.}
              surge: *maybeInteger
              trials: {type: integer, description: In how many ways of choosing nodes the steps have held.}
              lowerBound:
                required: [nodes, perHour, evictions, surge]
                properties: {nodes: *maybeInteger, perHour: *rate, evictions: *maybeInteger, surge: *maybeInteger}
              costChange: *costChange
    Cost:
      description: The highest cost first, and what is idle last
      content:
        application/json:
          schema:
            required: [items, warnings, notices, currency, total, unpricedNodes]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/CostItem"}}
              warnings: *strings
              notices: *notices
              currency: *maybeString
              total: {required: [perHour, perMonth], properties: {cost: *maybeMoney, perHour: *rate, perMonth: *rate}}
              unpricedNodes: *strings
              from: *string
              until: *string
    Why:
      description: "Nodes, nearest first"
      content:
        application/json:
          schema:
            required:
              [items, warnings, notices, fits, verdict, unknown, summary, details, cause, preempt, subset, nearest,
               change, events]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/NodeFit"}}
              warnings: *strings
              notices: *notices
              fits: *fits
              verdict: *verdict
              unknown: *unknown
              summary: *string
              details: *strings
              cause: {anyOf: [{$ref: "#/components/schemas/NodeCause"}, *none]}
              preempt: *victims
              subset: *maybeString
              nearest: *maybeString
              change: *maybeString
              events: {type: array, items: {$ref: "#/components/schemas/PodEvent"}}
              limited: *limited
              reasons: {<<: *reasons, description: "For a limited caller, who gets no nodes."}
              causes: *causes
    Stuck:
      description: Causes. The verdict is yes where nothing is stuck
      content:
        application/json:
          schema:
            required: [items, warnings, notices, fits, verdict, unknown]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/StuckGroup"}}
              limited: *limited
              warnings: *strings
              notices: *notices
              fits: *fits
              verdict: *verdict
              unknown: *unknown
              rollout:
                description: Of the workload that was named, while it rolls out.
                required: [replicas, updated, stuck]
                properties: {replicas: *integer, updated: *integer, stuck: *boolean}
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
            required: [items, warnings, notices, fits, verdict, unknown]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/ForecastFiring"}}
              warnings: *strings
              notices: *notices
              fits: *fits
              verdict: *verdict
              unknown: *unknown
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
