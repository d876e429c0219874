{{- if include "allot.hasWebhook" . }}
{{- $name := include "allot.name" . }}
{{- $me := list . "webhook" }}
# A Service of its own, so that the webhook stays inside whatever aggregator.serviceType is.
apiVersion: v1
kind: Service
metadata:
  {{- include "allot.meta" $me | nindent 2 }}
spec:
  selector:
    {{- include "allot.selector" (list . "aggregator") | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "allot.clusterMeta" $me | nindent 2 }}
  annotations:
    # AKS would add to the namespaceSelector, and the next upgrade would conflict with that.
    admissions.enforcer/disabled: "true"
  {{- if and .Values.tls.certManager.enabled (not .Values.tls.caBundle) }}
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}-tls
  {{- end }}
webhooks:
  - name: pods.allot.dev
    admissionReviewVersions: [v1]
    clientConfig:
      service: {namespace: {{ .Release.Namespace | quote }}, name: {{ $name }}-webhook, port: 443}
      {{- with .Values.tls.caBundle }}
      caBundle: {{ b64enc . }}
      {{- end }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
    namespaceSelector:
      matchExpressions:
        # GKE calls a webhook unsafe that covers either of the first two.
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ list "kube-system" "kube-node-lease" .Release.Namespace | uniq | toJson }}
        # AKS's own namespaces, which its enforcer would have left out.
        - {key: kubernetes.azure.com/managedby, operator: NotIn, values: [aks]}
    # A later webhook may add the label by which a policy selects the pod.
    reinvocationPolicy: IfNeeded
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 2
{{- end }}
