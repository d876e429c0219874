apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourcepolicies.allot.dev
  annotations:  # Deleting a CRD deletes its objects, so no prune may.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: allot.dev
  scope: Namespaced
  names: {kind: ResourcePolicy, plural: resourcepolicies, singular: resourcepolicy, categories: [allot]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Selector, type: string, jsonPath: .spec.selector}
        - {name: Split, type: string, jsonPath: .status.split}
        - {name: Gated, type: integer, jsonPath: .status.gated}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: The order in which a workload's pods fill pools of nodes, and give them back.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [selector, subsets]
              properties:
                selector:
                  description: Labels of the pods that it governs, in its own namespace.
                  type: object
                  minProperties: 1
                  additionalProperties: {type: string}
                scaleIn:
                  description: Reverse, the default, empties the last subset first. KeepRatio keeps the ratios.
                  type: string
                  enum: [Reverse, KeepRatio]
                subsets:
                  type: array
                  minItems: 1
                  maxItems: 100
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string, minLength: 1}
                      maxReplicas: {type: integer, minimum: 0}
                      maxReplicasRatio:
                        description: A decimal from 0 to 1, in quotes.
                        type: string
                        pattern: ^(0?\.[0-9]{1,18}|0|1(\.0{1,18})?)$
                      whenNotReachMax:
                        description: Where it isn't full but no node fits, DoNotSchedule waits. The default goes on.
                        type: string
                        enum: [ScheduleAnyWay, ScheduleAnyway, DoNotSchedule]
                      provisionTimeout:
                        description: How long a pod waits for an autoscaler before going on, such as 3m.
                        type: string
                      nodeSelectorTerm:
                        type: array
                        items:
                          type: object
                          required: [key, operator]
                          properties:
                            key: {type: string}
                            operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist, Gt, Lt]}
                            values: {type: array, items: {type: string}}
                      tolerations:
                        type: array
                        items:
                          type: object
                          properties:
                            key: {type: string}
                            operator: {type: string, enum: [Equal, Exists]}
                            value: {type: string}
                            effect: {type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute]}
                            tolerationSeconds: {type: integer}
            status:
              type: object
              properties:
                split: {type: string}
                gated: {type: integer}
                problems: {type: array, items: {type: string}}
                policyStatuses:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      replicas: {type: integer}
                      missingReplicas: {type: string, description: maxReplicas less its pods; "-" without a maximum.}
