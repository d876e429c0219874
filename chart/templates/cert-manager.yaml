{{- if .Values.tls.certManager.enabled }}
{{- $name := include "allot.name" . }}
{{- $me := list . "certificate" }}
{{- $issuer := .Values.tls.certManager.issuerRef }}
{{- if not $issuer }}
{{- $issuer = dict "name" (printf "%s-authority" $name) }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "allot.meta" (append $me "self-signed") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "allot.meta" (append $me "authority") | nindent 2 }}
spec:
  isCA: true
  commonName: Allot authority
  secretName: {{ $name }}-authority
  duration: 87600h
  privateKey: {algorithm: ECDSA}
  issuerRef: {name: {{ $name }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "allot.meta" (append $me "authority") | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-authority}
{{- end }}
{{- $names := list }}
{{- $addresses := list }}
{{- range splitList "," (include "allot.hosts" .) }}
{{- if regexMatch "^[0-9.]+$|:" . }}{{ $addresses = append $addresses . }}{{ else }}{{ $names = append $names . }}{{ end }}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "allot.meta" (append $me "tls") | nindent 2 }}
spec:
  secretName: {{ $name }}-tls
  dnsNames: {{ toJson $names }}
  ipAddresses: {{ toJson $addresses }}
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA}
  issuerRef: {{ toJson $issuer }}
{{- end }}
