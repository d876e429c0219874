# Sends new pods to the aggregator. Set caBundle to the base64 of the authority behind --webhook-cert. The certificate
# must name allot-aggregator.allot.svc, a Service that leads to port 7743.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: allot}
webhooks:
  - name: pods.allot.dev
    admissionReviewVersions: [v1]
    clientConfig:
      service: {namespace: allot, name: allot-aggregator, port: 7743}
      caBundle: ""
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, allot]}
    reinvocationPolicy: IfNeeded
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 2
