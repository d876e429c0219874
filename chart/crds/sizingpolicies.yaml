apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sizingpolicies.allot.dev
  annotations:  # Deleting a CRD deletes its objects, so no prune may.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: allot.dev
  scope: Namespaced
  names: {kind: SizingPolicy, plural: sizingpolicies, singular: sizingpolicy, categories: [allot]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Mode, type: string, jsonPath: .spec.mode}
        - {name: Problem, type: string, jsonPath: .status.problem}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: Lets Allot resize the pods that it selects, in place.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [selector]
              properties:
                selector:
                  description: Of pods. An empty one selects the whole namespace.
                  type: object
                  # Pruning a misplaced label would select every pod. Allot refuses the policy instead.
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    matchLabels: {type: object, additionalProperties: {type: string}}
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: {type: string}
                          operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                          values: {type: array, items: {type: string}}
                mode:
                  description: With observe, Allot only writes the targets to the status.
                  type: string
                  enum: [observe, apply]
                  default: observe
                risk: {type: string, enum: [low, normal, high]}
                window: {type: string, description: How far back to look. The default is 7d.}
                minHistory: {type: string, description: "The default is 24h, or half of a shorter window."}
                minAllowed:
                  description: The least that a container may request.
                  type: object
                  properties:
                    cpu: {x-kubernetes-int-or-string: true}
                    memory: {x-kubernetes-int-or-string: true}
                maxAllowed:
                  description: The most that a container may request.
                  type: object
                  properties:
                    cpu: {x-kubernetes-int-or-string: true}
                    memory: {x-kubernetes-int-or-string: true}
                lowerMemoryLimits: {type: boolean, description: Whether a running container's memory limit may be lowered.}
                maxStep: {type: string, description: The most that one step takes away. The default is 50%.}
                podsAtOnce: {type: integer, minimum: 1, maximum: 1000, description: Of one workload. The default is 2.}
                settleFor: {type: string, description: For how long a pod is watched after a step. The default is 10m.}
                pauseFor: {type: string, description: For how long an undo pauses its workload. The default is 7d.}
                preventKills:
                  description: Raise the memory limit of a container that is about to reach it.
                  type: object
                  required: [memoryCeiling]
                  properties:
                    memoryCeiling: {x-kubernetes-int-or-string: true}
            status:
              type: object
              properties:
                problem: {type: string}
                workloads:
                  type: array
                  items:
                    type: object
                    properties:
                      kind: {type: string}
                      name: {type: string}
                      containers:
                        description: The target of each container, as its resources.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      notes: {type: array, items: {type: string}}
                paused:
                  description: By KIND/NAME.
                  type: object
                  additionalProperties:
                    type: object
                    required: [since]
                    properties:
                      since: {type: string, format: date-time}
                      reason: {type: string}
