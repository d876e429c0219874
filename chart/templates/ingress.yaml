{{- if (.Values.ingress).enabled }}
{{- $name := include "allot.name" . }}
{{- $own := .Values.ingress }}
{{- $signIn := include "allot.hasSignIn" . }}
{{- /* The proxy's cookies hold tokens, and outgrow nginx's buffer for headers. The aggregator speaks only TLS. */}}
{{- $annotations := dict "nginx.ingress.kubernetes.io/proxy-buffer-size" "16k" }}
{{- if not $signIn }}
{{- $annotations = dict "nginx.ingress.kubernetes.io/backend-protocol" "HTTPS" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "allot.meta" (list . "dashboard") | nindent 2 }}
  annotations: {{ merge (dict) ($own.annotations | default dict) $annotations | toJson }}
spec:
  {{- with $own.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $own.host }}]
      {{- with $own.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $own.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              {{- if $signIn }}
              service: {name: {{ $name }}-sign-in, port: {name: http}}
              {{- else }}
              service: {name: {{ $name }}-aggregator, port: {name: https}}
              {{- end }}
{{- end }}
