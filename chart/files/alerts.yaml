# Prometheus rules for the aggregator's and the agents' /metrics. Replicas say the same, so each rule takes one of them.
groups:
  - name: allot-cluster
    rules:
      - alert: AllotOomKills
        # A counter's first kill has no increase, so a new series counts too, unless the whole target is new.
        expr: |
          max by (node, namespace) (
            increase(allot_oom_kills_total[10m]) > 0
            or (allot_oom_kills_total unless allot_oom_kills_total offset 10m) and on (instance) allot_source_current offset 10m
          )
        labels: {severity: warning}
        annotations:
          summary: Something was killed for memory on {{ $labels.node }}.
          description: Run allot ooms --node {{ $labels.node }} --details.
      - alert: AllotCriticalFinding
        expr: max by (type) (allot_findings{severity="critical"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A critical finding of type {{ $labels.type }} is open.
          description: Run allot findings --type {{ $labels.type }}.
      - alert: AllotScheduleWillNotFit
        expr: max by (namespace, name) (allot_forecast_pending_pods) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} pods of a firing of {{ $labels.namespace }}/{{ $labels.name }} will not fit."
          description: Run allot forecast -n {{ $labels.namespace }}.
      - alert: AllotPodsPending
        expr: max by (namespace) (allot_namespace_pending_pods) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Pods in {{ $labels.namespace }} have been waiting for a node for half an hour.
          description: Run allot why {{ $labels.namespace }}/POD.
  - name: allot-health
    rules:
      - alert: AllotAggregatorAbsent
        expr: absent(allot_source_current)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No aggregator is being scraped.
      - alert: AllotApiServerUnreachable
        expr: allot_source_current == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The aggregator can't watch the API server, so its views are out of date.
      - alert: AllotAgentSilent
        expr: max by (node) (allot_agent_up) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The agent on {{ $labels.node }} is not reporting.
      - alert: AllotAgentDropsReports
        expr: increase(allot_agent_reports_dropped_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: An agent's spool is full, and history is being lost.
      - alert: AllotDiskFull
        expr: allot_history_disk_full == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The aggregator's disk is full. Agents keep their reports until their spools are.
          description: Free or add room, and set --max-disk.
      - alert: AllotClockJumped
        expr: allot_clock_jumped == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The aggregator's clock has jumped. It will believe the new time after an hour.
      - alert: AllotRemoteWriteBehind
        expr: allot_remote_write_queued_reports > 600 * rate(allot_reports_total[10m])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than ten minutes of history is waiting for the remote store.
