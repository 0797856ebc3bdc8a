# Adds the proxy to the workload of this kind and name.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: shop
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9117"
    spec:
      # The application stops first. After it, the proxy needs up to drain-timeout.
      terminationGracePeriodSeconds: 45
      securityContext:
        # Lets the proxy write to its volume.
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
      initContainers:
        - name: oidproxy
          image: oidproxy
          # Makes it a sidecar, which starts before the application and stops after it.
          restartPolicy: Always
          # The flags override the image's variables, which would listen on every address.
          args: [serve, --config=/etc/oidproxy/oidproxy.yaml, "--listen=127.0.0.1:27117", --audit-dir=/var/lib/oidproxy/audit]
          ports:
            - name: oidproxy-admin
              containerPort: 9117
          # There is no readiness probe: with /readyz, a database outage would take every pod out of its Service.
          startupProbe:
            httpGet: {path: /healthz, port: oidproxy-admin}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: oidproxy-admin}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            # 256 MB of heap, 256 MB for messages, and the JVM itself.
            limits: {memory: 640Mi}
          securityContext:
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: oidproxy-settings, mountPath: /etc/oidproxy, readOnly: true}
            - {name: oidproxy-audit, mountPath: /var/lib/oidproxy}
            # The libraries for snappy and zstd are unpacked here and run from here.
            - {name: oidproxy-tmp, mountPath: /tmp}
      volumes:
        - name: oidproxy-settings
          configMap: {name: oidproxy}
        - name: oidproxy-tmp
          emptyDir: {}
  # A claim for each pod, so that its log outlives it.
  volumeClaimTemplates:
    - metadata:
        name: oidproxy-audit
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
