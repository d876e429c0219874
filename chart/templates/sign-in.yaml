{{- if include "allot.hasSignIn" . }}
{{- $me := list . "sign-in" }}
{{- $own := .Values.ingress.oidc }}
# oauth2-proxy has no rights of its own, and vouches for nobody. It passes each user's ID token on, and the aggregator
# asks Kubernetes about that token as about any other.
{{ include "allot.account" $me }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "allot.meta" $me | nindent 2 }}
spec:
  selector:
    {{- include "allot.selector" $me | nindent 4 }}
  ports:
    - {name: http, port: 4180, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "allot.meta" $me | nindent 2 }}
spec:
  replicas: {{ .Values.aggregator.replicas }}
  selector:
    matchLabels:
      {{- include "allot.selector" $me | nindent 6 }}
  template:
    metadata:
      {{- include "allot.labels" $me | nindent 6 }}
    spec:
      {{- include "allot.pod" $me | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: oauth2-proxy
          image: {{ $own.image | default "quay.io/oauth2-proxy/oauth2-proxy:v7.15.1" | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          terminationMessagePolicy: FallbackToLogsOnError
          args:
            - --http-address=:4180
            - --provider=oidc
            - {{ printf "--oidc-issuer-url=%s" $own.issuerUrl | quote }}
            - {{ printf "--client-id=%s" $own.clientId | quote }}
            - {{ printf "--scope=%s" ($own.scope | default "openid email profile") | quote }}
            - {{ printf "--redirect-url=https://%s/oauth2/callback" .Values.ingress.host | quote }}
            - --code-challenge-method=S256
            - --approval-prompt=auto
            - --skip-provider-button
            # Whoever signs in gets through, and RBAC decides what they see.
            - --email-domain=*
            - --upstream=https://{{ include "allot.host" . }}:7740/
            - --upstream-timeout=10m
            - --pass-authorization-header
            - --pass-basic-auth=false
            - --pass-user-headers=false
            - --api-route=^/api/
            # The prefix keeps the hosts beside this one from setting the cookie.
            - --cookie-name=__Host-allot
            - --cookie-samesite=lax
            # Some issuers' ID tokens last only five minutes.
            - --cookie-refresh=4m
            - --request-logging=false
            {{- range $own.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: OAUTH2_PROXY_CLIENT_SECRET
              valueFrom: {secretKeyRef: {name: {{ quote $own.existingSecret }}, key: client-secret}}
            - name: OAUTH2_PROXY_COOKIE_SECRET
              valueFrom: {secretKeyRef: {name: {{ quote $own.existingSecret }}, key: cookie-secret}}
            # Go trusts these besides the image's bundle.
            - {name: SSL_CERT_DIR, value: /etc/allot}
          ports:
            - {name: http, containerPort: 4180}
          readinessProbe:
            httpGet: {path: /ping, port: http}
            periodSeconds: 3
            timeoutSeconds: 5
          {{- $resources := dict "requests" (dict "cpu" "10m" "memory" "32Mi") "limits" (dict "memory" "256Mi") }}
          resources: {{ $own.resources | default $resources | toJson }}
          {{- include "allot.confined" list | nindent 10 }}
          volumeMounts:
            - {name: authorities, mountPath: /etc/allot, readOnly: true}
      volumes:
        - name: authorities
          projected:
            sources:
              {{- $authority := include "allot.authority" . | fromYaml }}
              {{- range $kind, $source := $authority }}
              - {{ $kind }}: {name: {{ $source.name }}, items: [{key: {{ $source.key }}, path: aggregator.crt}]}
              {{- end }}
              {{- with $own.caConfigMap }}
              - configMap: {name: {{ quote . }}, items: [{key: ca.crt, path: issuer.crt}]}
              {{- end }}
{{- end }}
