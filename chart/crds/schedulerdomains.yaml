apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: schedulerdomains.allot.dev
  annotations:  # Deleting a CRD deletes its objects, so no prune may.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: allot.dev
  scope: Cluster
  names: {kind: SchedulerDomain, plural: schedulerdomains, singular: schedulerdomain, categories: [allot]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Schedulers, type: string, jsonPath: .spec.schedulerNames}
        - {name: Nodes, type: string, jsonPath: .spec.nodeSelector}
        - {name: Exclusive, type: boolean, jsonPath: .spec.exclusive}
        - {name: Enforce, type: boolean, jsonPath: .spec.enforce}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: The nodes on which the pods of some scheduler names run.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [schedulerNames]
              properties:
                schedulerNames: {type: array, minItems: 1, items: {type: string}}
                nodeSelector:
                  description: Labels as key:value. A node needs any one. With none, every node belongs.
                  type: array
                  items: {type: string, pattern: "^[^:=]+:[^:]*$"}
                exclusive: {type: boolean, description: "Its nodes take no other pods, DaemonSets aside."}
                enforce: {type: boolean, description: Have the stock scheduler serve it. Needs --enforce domains.}
