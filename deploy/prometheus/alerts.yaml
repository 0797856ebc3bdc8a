# Prometheus alert rules for oidproxy. docs/monitoring.md says how to load them.
# The link in "report" needs the setting admin-report, and an instance label that is the admin address.
groups:
  - name: oidproxy-service
    rules:
      # Under another job name, as for a sidecar, a target counts as a proxy for a day after it last answered as one.
      - alert: OidproxyDown
        expr: up{job="oidproxy"} == 0 or (up == 0 and on (job, instance) present_over_time(oidproxy_members[1d]))
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The proxy does not answer
          description: Its applications cannot reach MongoDB, unless only the admin endpoint is cut off.

      - alert: OidproxyRefusesClients
        expr: increase(oidproxy_connections_refused_total[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: Clients were turned away
          description: The proxy's log names the limit. Look for a client that leaks connections, or raise the limit.

      - alert: OidproxyOutOfDescriptors
        expr: increase(oidproxy_connections_out_of_descriptors_total[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: The proxy ran out of file descriptors
          description: Raise LimitNOFILE or ulimit -n to more than twice max-connections.

      - alert: OidproxyWaitsForMemory
        expr: oidproxy_buffer_waiting > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Messages keep waiting for memory
          description: The pool {{ $labels.pool }} is full. Raise max-buffered and the direct memory of the JVM.

      - alert: OidproxyCertificateExpiresSoon
        expr: oidproxy_tls_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: A certificate expires within 14 days
          description: Replace the one shown to {{ $labels.side }}.

      - alert: OidproxyCertificateExpiresNow
        expr: oidproxy_tls_certificate_expiry_timestamp_seconds - time() < 86400
        labels: {severity: critical}
        annotations:
          summary: A certificate expires within a day, or has expired
          description: Replace the one shown to {{ $labels.side }}.

      - alert: OidproxyReloadFailed
        expr: increase(oidproxy_reload_failures_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: New settings or certificates were refused
          description: The old ones still apply, but a restart would fail. The proxy's log says why.

  - name: oidproxy-audit
    rules:
      - alert: OidproxyAuditFailing
        expr: oidproxy_audit_healthy == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The audit log cannot be written
          description: Its disk is full, slow or hung. Writes go unlogged, or are refused, as audit-on-failure says.

      - alert: OidproxyAuditLostRecords
        expr: increase(oidproxy_audit_lost_records_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: The audit log has lost records
          description: Do not take it as complete for this time.

      - alert: OidproxyUnreadMessages
        expr: increase(oidproxy_unread_messages_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Requests were forwarded without being understood
          description: Any writes among them are not in the audit log. The proxy's log names the client.

      - alert: OidproxyAnalysisBehind
        expr: increase(oidproxy_analysis_dropped_events_total[10m]) > 0
        labels: {severity: info}
        annotations:
          summary: The live analysis skipped events
          description: Alerts on findings may be missing. The audit log has the events, so run oidproxy report.

  - name: oidproxy-ids
    rules:
      - alert: OidproxyDuplicateIds
        expr: increase(oidproxy_findings_total{kind=~"duplicate_id|cloned_generator"}[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: Ids are not unique
          description: The finding {{ $labels.kind }} names the applications.
          report: http://{{ $labels.instance }}/report

      - alert: OidproxyReaderMissedDocuments
        expr: increase(oidproxy_findings_total{kind="missed_by_reader"}[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: A reader that pages by _id went past documents
          description: List them with oidproxy export --missed, and put the namespace behind the fence.
          report: http://{{ $labels.instance }}/report

      - alert: OidproxyClockOff
        expr: increase(oidproxy_findings_total{kind=~"clock_skew|clock_step"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A writer's clock is off or went back
          description: The finding {{ $labels.kind }} names the host.
          report: http://{{ $labels.instance }}/report

      - alert: OidproxyOddIdTypes
        expr: increase(oidproxy_findings_total{kind=~"mixed_id_types|hex_string_id"}[10m]) > 0
        labels: {severity: info}
        annotations:
          summary: A collection got an unexpected type of _id
          description: The finding {{ $labels.kind }} names the namespace.
          report: http://{{ $labels.instance }}/report

      - alert: OidproxyUnfencedReads
        expr: increase(oidproxy_fence_reads_total{result=~"gave_up|unfenced"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: The fence did not protect a read
          description: The reason is {{ $labels.reason }}. The finding unfenced_reader names the reader.
          report: http://{{ $labels.instance }}/report

      - alert: OidproxyDocumentsBehindFence
        expr: increase(oidproxy_fence_late_documents_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Documents came with ids below the fence
          description: Fenced readers may have missed them. Check the writers' clocks, or raise fence-lag.
          report: http://{{ $labels.instance }}/report

      - alert: OidproxyFenceDelayed
        expr: oidproxy_fence_delay_seconds > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Fenced readers are over a minute behind
          description: A long transaction or a slow clock holds the fence.
          report: http://{{ $labels.instance }}/report

  - name: oidproxy-fleet
    rules:
      - alert: OidproxyFleetStoreFailing
        expr: oidproxy_fleet_healthy == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The proxy cannot use its fleet's store
          description: Fenced reads fall behind on every member. /readyz and the proxy's log say why.

      - alert: OidproxyFleetLeaseLapsed
        expr: increase(oidproxy_fleet_lease_lapses_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: The proxy served without a lease
          description: Readers on other members may have missed its writes. Run oidproxy export --missed on all logs.

      - alert: OidproxyFleetSettingsDiffer
        expr: oidproxy_fleet_differing_members > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Members of the fleet have different fence settings
          description: oidproxy fleet names them.
