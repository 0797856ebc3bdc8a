# For "promtool test rules". Each test compares all the alerts that fire at a time,
# so a series that is named "fine" must raise none.
rule_files: [alerts.yaml]

tests:
  - name: a proxy that stops answering, under any job name
    interval: 1m
    input_series:
      - {series: 'up{job="oidproxy", instance="never-up"}', values: 0+0x10}
      - {series: 'up{job="pods", instance="sidecar"}', values: 1 1 0+0x8}
      - {series: 'oidproxy_members{job="pods", instance="sidecar"}', values: 3 3 stale}
      - {series: 'up{job="pods", instance="fine-not-a-proxy"}', values: 0+0x10}
      - {series: 'up{job="oidproxy", instance="fine-restarted"}', values: 1x9 0}
    promql_expr_test:
      - expr: &firing count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="OidproxyDown", instance="never-up"}', value: 1}
          - {labels: '{alertname="OidproxyDown", instance="sidecar"}', value: 1}

  - name: a counter fires when it rises, not when it stands or restarts, and then resolves
    interval: 1m
    input_series:
      - {series: 'oidproxy_connections_refused_total{instance="a"}', values: &rises 0 0 1x70}
      - {series: 'oidproxy_connections_refused_total{instance="fine"}', values: &restarts 7 7 7 0+0x70}
      - {series: 'oidproxy_connections_out_of_descriptors_total{instance="b"}', values: *rises}
      - {series: 'oidproxy_connections_out_of_descriptors_total{instance="fine"}', values: *restarts}
      - {series: 'oidproxy_reload_failures_total{instance="c"}', values: *rises}
      - {series: 'oidproxy_reload_failures_total{instance="fine"}', values: *restarts}
      - {series: 'oidproxy_audit_lost_records_total{instance="d"}', values: *rises}
      - {series: 'oidproxy_audit_lost_records_total{instance="fine"}', values: *restarts}
      - {series: 'oidproxy_unread_messages_total{instance="e"}', values: *rises}
      - {series: 'oidproxy_unread_messages_total{instance="fine"}', values: *restarts}
      - {series: 'oidproxy_analysis_dropped_events_total{instance="f"}', values: *rises}
      - {series: 'oidproxy_analysis_dropped_events_total{instance="fine"}', values: *restarts}
      - {series: 'oidproxy_fence_late_documents_total{instance="g"}', values: *rises}
      - {series: 'oidproxy_fence_late_documents_total{instance="fine"}', values: *restarts}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="OidproxyRefusesClients", instance="a"}', value: 1}
          - {labels: '{alertname="OidproxyOutOfDescriptors", instance="b"}', value: 1}
          - {labels: '{alertname="OidproxyReloadFailed", instance="c"}', value: 1}
          - {labels: '{alertname="OidproxyAuditLostRecords", instance="d"}', value: 1}
          - {labels: '{alertname="OidproxyUnreadMessages", instance="e"}', value: 1}
          - {labels: '{alertname="OidproxyAnalysisBehind", instance="f"}', value: 1}
          - {labels: '{alertname="OidproxyDocumentsBehindFence", instance="g"}', value: 1}
      - {expr: *firing, eval_time: 70m, exp_samples: []}

  - name: a gauge fires only when the trouble lasts
    interval: 1m
    input_series:
      - {series: 'oidproxy_audit_healthy{instance="a"}', values: 1x7 0 0 0}
      - {series: 'oidproxy_audit_healthy{instance="fine"}', values: 1x9 0}
      - {series: 'oidproxy_buffer_waiting{instance="b", pool="large"}', values: 2x10}
      - {series: 'oidproxy_buffer_waiting{instance="fine", pool="large"}', values: 0+0x7 2 2 2}
      - {series: 'oidproxy_fence_delay_seconds{instance="c"}', values: 90x10}
      - {series: 'oidproxy_fence_delay_seconds{instance="fine"}', values: 2x7 90 90 90}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="OidproxyAuditFailing", instance="a"}', value: 1}
          - {labels: '{alertname="OidproxyWaitsForMemory", instance="b"}', value: 1}
          - {labels: '{alertname="OidproxyFenceDelayed", instance="c"}', value: 1}

  # The tests' clock starts at 0.
  - name: certificates with 15 days, 13 days, an hour and no time left
    interval: 1m
    input_series:
      - {series: 'oidproxy_tls_certificate_expiry_timestamp_seconds{instance="fine"}', values: 1296000x2}
      - {series: 'oidproxy_tls_certificate_expiry_timestamp_seconds{instance="a"}', values: 1123200x2}
      - {series: 'oidproxy_tls_certificate_expiry_timestamp_seconds{instance="b"}', values: 3600x2}
      - {series: 'oidproxy_tls_certificate_expiry_timestamp_seconds{instance="c"}', values: 1x2}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="OidproxyCertificateExpiresSoon", instance="a"}', value: 1}
          - {labels: '{alertname="OidproxyCertificateExpiresSoon", instance="b"}', value: 1}
          - {labels: '{alertname="OidproxyCertificateExpiresNow", instance="b"}', value: 1}
          - {labels: '{alertname="OidproxyCertificateExpiresSoon", instance="c"}', value: 1}
          - {labels: '{alertname="OidproxyCertificateExpiresNow", instance="c"}', value: 1}

  - name: findings and fenced reads, of which the routine ones raise nothing
    interval: 1m
    input_series:
      - {series: 'oidproxy_findings_total{instance="a", kind="duplicate_id"}', values: *rises}
      - {series: 'oidproxy_findings_total{instance="a", kind="cloned_generator"}', values: *rises}
      - {series: 'oidproxy_findings_total{instance="b:9117", kind="missed_by_reader"}', values: *rises}
      - {series: 'oidproxy_findings_total{instance="c", kind="clock_skew"}', values: *rises}
      - {series: 'oidproxy_findings_total{instance="c", kind="clock_step"}', values: *rises}
      - {series: 'oidproxy_findings_total{instance="d", kind="mixed_id_types"}', values: *rises}
      - {series: 'oidproxy_findings_total{instance="d", kind="hex_string_id"}', values: *rises}
      - {series: 'oidproxy_findings_total{instance="fine", kind="counter_wrap"}', values: *rises}
      - {series: 'oidproxy_findings_total{instance="fine", kind="out_of_order"}', values: *rises}
      - {series: 'oidproxy_fence_reads_total{instance="e", result="gave_up", reason="max_wait"}', values: *rises}
      - {series: 'oidproxy_fence_reads_total{instance="e", result="unfenced", reason="secondary"}', values: *rises}
      - {series: 'oidproxy_fence_reads_total{instance="fine", result="waited", reason="none"}', values: *rises}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="OidproxyDuplicateIds", instance="a"}', value: 2}
          - {labels: '{alertname="OidproxyReaderMissedDocuments", instance="b:9117"}', value: 1}
          - {labels: '{alertname="OidproxyClockOff", instance="c"}', value: 2}
          - {labels: '{alertname="OidproxyOddIdTypes", instance="d"}', value: 2}
          - {labels: '{alertname="OidproxyUnfencedReads", instance="e"}', value: 2}
    alert_rule_test:
      - alertname: OidproxyReaderMissedDocuments
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: "b:9117", kind: missed_by_reader}
            exp_annotations:
              summary: A reader that pages by _id went past documents
              description: List them with oidproxy export --missed, and put the namespace behind the fence.
              report: http://b:9117/report

  - name: a fleet, in which an election or a rolling change raises nothing
    interval: 1m
    input_series:
      - {series: 'oidproxy_fleet_healthy{instance="a"}', values: 1x7 0 0 0}
      - {series: 'oidproxy_fleet_healthy{instance="fine"}', values: 1x9 0}
      - {series: 'oidproxy_fleet_lease_lapses_total{instance="b"}', values: *rises}
      - {series: 'oidproxy_fleet_lease_lapses_total{instance="fine"}', values: *restarts}
      - {series: 'oidproxy_fleet_differing_members{instance="c"}', values: 1x10}
      - {series: 'oidproxy_fleet_differing_members{instance="fine"}', values: 0+0x5 2+0x4}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="OidproxyFleetStoreFailing", instance="a"}', value: 1}
          - {labels: '{alertname="OidproxyFleetLeaseLapsed", instance="b"}', value: 1}
          - {labels: '{alertname="OidproxyFleetSettingsDiffer", instance="c"}', value: 1}
