{{- if include "allot.hasAgent" . }}
{{- $name := include "allot.name" . }}
{{- $me := list . "agent" }}
{{- $own := .Values.agent }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "allot.meta" $me | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "allot.selector" $me | nindent 6 }}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      {{- include "allot.labels" $me | nindent 6 }}
      {{- with $own.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "allot.pod" $me | nindent 6 }}
      {{- with $own.affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      automountServiceAccountToken: {{ .Values.extendedResources }}
      containers:
        - name: agent
          {{- include "allot.image" $me | nindent 10 }}
          args:
            {{- range until (int .Values.aggregator.replicas) }}
            - --server=https://{{ $name }}-aggregator-{{ . }}.{{ $name }}-replicas.{{ $.Release.Namespace }}.svc:7740
            {{- end }}
            - --tls-server-name={{ include "allot.host" . }}
            - --ca-file=/etc/allot/ca.crt
            - --token-file=/etc/allot/token
            - --listen=:7741
            - --cgroup-root=/host/cgroup
            - --log-dir=/host/log
            - --state-dir=/var/lib/allot
            - {{ printf "--interval=%s" $own.interval | quote }}
            {{- if not $own.kernelLog }}
            - --no-kernel-log
            {{- end }}
            {{- if $own.journalDir }}
            - --journal-dir=/host/journal
            {{- end }}
            {{- range $own.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: ALLOT_NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            {{- range $own.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 7741}
          startupProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson $own.resources }}
          {{- include "allot.confined" ($own.kernelLog | ternary (list "SYSLOG") list) | nindent 10 }}
            {{- with $own.seLinuxOptions }}
            seLinuxOptions: {{ toJson . }}
            {{- end }}
          volumeMounts:
            {{- range $i, $controller := $own.cgroupControllers }}
            - {name: cgroup-{{ $i }}, mountPath: {{ printf "/host/cgroup/%s" $controller | quote }}, readOnly: true}
            {{- else }}
            - {name: cgroup, mountPath: /host/cgroup, readOnly: true, recursiveReadOnly: IfPossible}
            {{- end }}
            - {name: names, mountPath: /host/log/containers, readOnly: true}
            {{- if $own.journalDir }}
            - {name: journal, mountPath: /host/journal, readOnly: true}
            {{- end }}
            - {name: credentials, mountPath: /etc/allot, readOnly: true}
            - {name: state, mountPath: /var/lib/allot}
      volumes:
        {{- range $i, $controller := $own.cgroupControllers }}
        - {name: cgroup-{{ $i }}, hostPath: {path: {{ printf "/sys/fs/cgroup/%s" $controller | quote }}, type: Directory}}
        {{- else }}
        - {name: cgroup, hostPath: {path: /sys/fs/cgroup, type: Directory}}
        {{- end }}
        # Only the links to pods' logs, for their names. The logs themselves stay out of reach.
        - {name: names, hostPath: {path: /var/log/containers, type: DirectoryOrCreate}}
        {{- with $own.journalDir }}
        - {name: journal, hostPath: {path: {{ quote . }}, type: Directory}}
        {{- end }}
        - name: credentials
          projected:
            sources:
              # The API server won't take a token for this audience, so the aggregator can't use it as its own.
              - serviceAccountToken: {audience: allot, path: token, expirationSeconds: 3600}
              {{- if and .Values.tls.certManager.enabled (not .Values.tls.caBundle) }}
              - secret: {name: {{ $name }}-tls, items: [{key: ca.crt, path: ca.crt}]}
              {{- else }}
              - configMap: {name: {{ $name }}-ca, items: [{key: ca.crt, path: ca.crt}]}
              {{- end }}
        {{- with $own.stateDir }}
        - {name: state, hostPath: {path: {{ quote . }}, type: DirectoryOrCreate}}
        {{- else }}
        - {name: state, emptyDir: {}}
        {{- end }}
{{- end }}
