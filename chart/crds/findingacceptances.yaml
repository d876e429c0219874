apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: findingacceptances.allot.dev
  annotations:  # Deleting a CRD deletes its objects, so no prune may.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: allot.dev
  scope: Cluster
  names: {kind: FindingAcceptance, plural: findingacceptances, singular: findingacceptance, categories: [allot]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Types, type: string, jsonPath: .spec.types}
        - {name: Until, type: string, jsonPath: .spec.until}
        - {name: Reason, type: string, jsonPath: .spec.reason}
      schema:
        openAPIV3Schema:
          description: Accepts findings of some types, for what all of its selectors match.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [types]
              # Pruning a misspelt selector would accept the findings everywhere. Allot refuses the object instead.
              x-kubernetes-preserve-unknown-fields: true
              properties:
                types: {type: array, minItems: 1, items: {type: string}}
                reason: {type: string}
                until: {type: string, description: "A date, which includes its whole day in UTC, or a time."}
                selector:
                  description: A label selector of pods.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                namespaceSelector:
                  description: A label selector of namespaces.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                nodeSelector:
                  description: A label selector of nodes.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
