{{- $name := include "allot.name" . }}
{{- $me := list . "aggregator" }}
{{- $own := .Values.aggregator }}
apiVersion: v1
kind: Service
metadata:
  {{- include "allot.meta" $me | nindent 2 }}
spec:
  type: {{ $own.serviceType }}
  selector:
    {{- include "allot.selector" $me | nindent 4 }}
  ports:
    - {name: https, port: 7740, targetPort: https}
---
# Gives each replica a name, since agents report to all of them.
apiVersion: v1
kind: Service
metadata:
  {{- include "allot.meta" (append $me "replicas") | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "allot.selector" $me | nindent 4 }}
  ports:
    - {name: reports, port: 7740, targetPort: https}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "allot.meta" $me | nindent 2 }}
spec:
  replicas: {{ $own.replicas }}
  serviceName: {{ $name }}-replicas
  podManagementPolicy: Parallel
  # The claims are the controller's, not the chart's, so neither an uninstall nor a prune takes the history.
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  selector:
    matchLabels:
      {{- include "allot.selector" $me | nindent 6 }}
  template:
    metadata:
      {{- include "allot.labels" $me | nindent 6 }}
      {{- $annotations := deepCopy (default dict $own.podAnnotations) }}
      {{- with $own.schedulerConfig }}
      # The aggregator reads its scheduler configuration once. Kept here, a change to it restarts the pod.
      {{- $_ := set $annotations "allot.dev/scheduler-config" (toJson .) }}
      {{- end }}
      {{- with $annotations }}
      annotations: {{ toJson . }}
      {{- end }}
    {{- /* The Secrets for the servers that it sends to, by the flag that names each one's file. */}}
    {{- $remoteSecrets := dict }}
    {{- range $file := list "password" "token" "ca" }}
    {{- with get $own (printf "remote%sSecret" (title $file)) }}
    {{- $_ := set $remoteSecrets (print "remote-" $file) . }}
    {{- end }}
    {{- end }}
    {{- $notify := .Values.notifications | default dict }}
    {{- range $flag, $secret := dict "alertmanager" $notify.alertmanagerSecret "notify-url" $notify.webhookSecret }}
    {{- with $secret }}
    {{- $_ := set $remoteSecrets $flag . }}
    {{- end }}
    {{- end }}
    spec:
      {{- include "allot.pod" $me | nindent 6 }}
      {{- /* Autopilot refuses an anti-affinity on a pod that requests little CPU. */}}
      {{- if gt (int $own.replicas) 1 }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "allot.selector" $me | nindent 20 }}
      {{- end }}
      containers:
        - name: aggregator
          {{- include "allot.image" $me | nindent 10 }}
          args:
            - --listen=:7740
            - --db=/var/lib/allot/allot.db
            - --tls-cert=/etc/allot/tls/tls.crt
            - --tls-key=/etc/allot/tls/tls.key
            {{- $publishesCa := and .Values.tls.certManager.enabled (not .Values.tls.caBundle) }}
            {{- if $publishesCa }}
            - --publish-ca=/etc/allot/tls/ca.crt
            - --publish-ca-to={{ $name }}-ca
            {{- end }}
            - --kubernetes-auth
            # Also with one replica: the second then never starts beside a first that ignores the Lease.
            - --leader-elect
            - --lease-name={{ $name }}
            {{- range list "placement" "domains" "scaling" "sizing" }}
            {{- if get $.Values.enforce . }}
            - --enforce={{ . }}
            {{- end }}
            {{- end }}
            {{- if include "allot.hasWebhook" . }}
            - --webhook-listen=:{{ include "allot.webhookPort" . }}
            - --webhook-cert=/etc/allot/tls/tls.crt
            - --webhook-key=/etc/allot/tls/tls.key
            {{- end }}
            {{- if .Values.enforce.replaceWaitingPods }}
            - --replace-waiting-pods
            {{- end }}
            {{- if .Values.emitEvents }}
            - --emit-events
            {{- end }}
            {{- if .Values.vendorCrds.watch }}
            - --vendor-crds
            {{- end }}
            {{- range $key := list "retention" "maxDisk" "timeZone" "requestTimeout" "remoteWrite" "remoteRead" "remoteUsername" }}
            {{- with get $own $key }}
            - {{ printf "--%s=%s" (kebabcase $key) . | quote }}
            {{- end }}
            {{- end }}
            {{- range $label, $value := $own.remoteLabels }}
            - {{ printf "--remote-labels=%s=%s" $label $value | quote }}
            {{- end }}
            {{- range $header, $value := $own.remoteHeaders }}
            - {{ printf "--remote-header=%s:%s" $header $value | quote }}
            {{- end }}
            {{- range $flag, $secret := $remoteSecrets }}
            - --{{ $flag }}-file=/etc/allot/remote/{{ trimPrefix "remote-" $flag }}
            {{- end }}
            {{- range $notify.alertmanagers }}
            - {{ printf "--alertmanager=%s" . | quote }}
            {{- end }}
            {{- if $notify.webhookSecret }}
            - --notify-format={{ $notify.format | default "json" }}
            {{- end }}
            {{- range $label, $value := $notify.labels }}
            - {{ printf "--notify-labels=%s=%s" $label $value | quote }}
            {{- end }}
            {{- with $notify.externalUrl }}
            - {{ printf "--external-url=%s" . | quote }}
            {{- end }}
            {{- if $own.schedulerConfig }}
            - --scheduler-config=/etc/allot/scheduler/config.json
            {{- end }}
            {{- range $own.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with $own.env }}
          env: {{ toJson . }}
          {{- end }}
          ports:
            - {name: https, containerPort: 7740}
            {{- if include "allot.hasWebhook" . }}
            - {name: webhook, containerPort: {{ include "allot.webhookPort" . }}}
            {{- end }}
          # Bringing a large database up to a new release's schema can take minutes.
          startupProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 900
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 3
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              sleep: {seconds: 2}  # Until the Services have stopped sending here.
          resources: {{ include "allot.aggregatorResources" . }}
          {{- include "allot.confined" list | nindent 10 }}
          volumeMounts:
            - {name: history, mountPath: /var/lib/allot}
            - {name: tls, mountPath: /etc/allot/tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if $remoteSecrets }}
            - {name: remote, mountPath: /etc/allot/remote, readOnly: true}
            {{- end }}
            {{- if $own.schedulerConfig }}
            - {name: scheduler, mountPath: /etc/allot/scheduler, readOnly: true}
            {{- end }}
      volumes:
        - name: tls
          secret:
            secretName: {{ include "allot.tlsSecret" . | quote }}
            defaultMode: 288  # 0440
            # Naming the keys makes the pod wait for them, and leaves out the authority's.
            items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}{{ if $publishesCa }}, {key: ca.crt, path: ca.crt}{{ end }}]
        - {name: tmp, emptyDir: {}}
        {{- if $remoteSecrets }}
        - name: remote
          projected:
            defaultMode: 288  # 0440
            sources:
              {{- range $flag, $secret := $remoteSecrets }}
              - secret:
                  name: {{ required (printf "--%s-file needs a Secret's name" $flag) $secret.name | quote }}
                  items:
                    - key: {{ required (printf "--%s-file needs a Secret's key" $flag) $secret.key | quote }}
                      path: {{ trimPrefix "remote-" $flag }}
              {{- end }}
        {{- end }}
        {{- if $own.schedulerConfig }}
        - name: scheduler
          downwardAPI:
            items:
              - {path: config.json, fieldRef: {fieldPath: "metadata.annotations['allot.dev/scheduler-config']"}}
        {{- end }}
  {{- if not $own.storage.persistent }}
        - {name: history, emptyDir: {}}
  {{- else }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: history
        annotations:
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $own.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote $own.storage.size }}}
  {{- end }}
{{- if gt (int $own.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "allot.meta" $me | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "allot.selector" $me | nindent 6 }}
{{- end }}
