# promtool test rules monitoring/alerts_test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a healthy cluster with old kills is quiet
    interval: 1m
    input_series:
      - &current {series: 'allot_source_current{instance="a"}', values: 1x60}
      - {series: 'allot_oom_kills_total{instance="a", node="n", namespace="shop"}', values: 3x60}
      - {series: 'allot_findings{instance="a", type="drift", severity="warning"}', values: 2x60}
      - {series: 'allot_namespace_pending_pods{instance="a", namespace="shop"}', values: 0x9 4x9 0x40}
      - {series: 'allot_agent_up{instance="a", node="n"}', values: 0x60}
      - {series: 'allot_agent_up{instance="b", node="n"}', values: 1x60}
      - {series: 'allot_agent_reports_dropped_total{instance="n"}', values: 9x60}
      - {series: 'allot_history_disk_full{instance="a"}', values: 0x60}
      - {series: 'allot_clock_jumped{instance="a"}', values: 0x60}
      - {series: 'allot_reports_total{instance="a"}', values: 0+600x60}
      - {series: 'allot_remote_write_queued_reports{instance="a"}', values: 20x60}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 50m, exp_samples: []}
  - name: kills, the first too
    interval: 1m
    input_series:
      - *current
      - {series: 'allot_oom_kills_total{instance="a", node="first", namespace="shop"}', values: _x20 1x40}
      - {series: 'allot_oom_kills_total{instance="a", node="again", namespace="shop"}', values: 3x20 4x40}
    promql_expr_test:
      - expr: count by (node) (ALERTS{alertname="AllotOomKills", alertstate="firing"})
        eval_time: 25m
        exp_samples: [{labels: '{node="first"}', value: 1}, {labels: '{node="again"}', value: 1}]
    alert_rule_test:
      - {alertname: AllotOomKills, eval_time: 40m, exp_alerts: []}
  - name: everything else goes wrong
    interval: 1m
    input_series:
      - {series: 'allot_source_current{instance="a"}', values: 0x60}
      - {series: 'allot_findings{instance="a", type="crash-loop", severity="critical"}', values: 1x60}
      - {series: 'allot_forecast_pending_pods{instance="a", namespace="shop", name="web"}', values: 3x60}
      - {series: 'allot_namespace_pending_pods{instance="a", namespace="shop"}', values: 1x60}
      - {series: 'allot_agent_up{instance="a", node="n"}', values: 0x60}
      - {series: 'allot_agent_reports_dropped_total{instance="n"}', values: 0+6x60}
      - {series: 'allot_history_disk_full{instance="a"}', values: 1x60}
      - {series: 'allot_clock_jumped{instance="a"}', values: 1x60}
      - {series: 'allot_reports_total{instance="a"}', values: 0+600x60}
      - {series: 'allot_remote_write_queued_reports{instance="a"}', values: 0+600x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="AllotApiServerUnreachable"}', value: 1}
          - {labels: '{alertname="AllotCriticalFinding"}', value: 1}
          - {labels: '{alertname="AllotScheduleWillNotFit"}', value: 1}
          - {labels: '{alertname="AllotPodsPending"}', value: 1}
          - {labels: '{alertname="AllotAgentSilent"}', value: 1}
          - {labels: '{alertname="AllotAgentDropsReports"}', value: 1}
          - {labels: '{alertname="AllotDiskFull"}', value: 1}
          - {labels: '{alertname="AllotClockJumped"}', value: 1}
          - {labels: '{alertname="AllotRemoteWriteBehind"}', value: 1}
    alert_rule_test:
      - alertname: AllotScheduleWillNotFit
        eval_time: 20m
        exp_alerts:
          - exp_labels: {namespace: shop, name: web, severity: warning}
            exp_annotations:
              summary: 3 pods of a firing of shop/web will not fit.
              description: Run allot forecast -n shop.
  - name: the aggregator goes away
    interval: 1m
    input_series: [{series: 'allot_source_current{instance="a"}', values: 1x10 stale}]
    alert_rule_test:
      - alertname: AllotAggregatorAbsent
        eval_time: 20m
        exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: {summary: No aggregator is being scraped.}}]
