apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cronhorizontalpodautoscalers.allot.dev
  annotations:  # Deleting a CRD deletes its objects, so no prune may.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: allot.dev
  scope: Namespaced
  names:
    kind: CronHorizontalPodAutoscaler
    plural: cronhorizontalpodautoscalers
    singular: cronhorizontalpodautoscaler
    shortNames: [cronhpa]
    categories: [allot]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Kind, type: string, jsonPath: .spec.scaleTargetRef.kind}
        - {name: Target, type: string, jsonPath: .spec.scaleTargetRef.name}
        - {name: Next, type: string, jsonPath: .status.next}
        - {name: Suspend, type: boolean, jsonPath: .spec.suspend}
        - {name: Error, type: string, jsonPath: .status.error}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: Scales a workload, or moves its HPA's minimum, at set times.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [scaleTargetRef, jobs]
              properties:
                scaleTargetRef:
                  description: A HorizontalPodAutoscaler, or anything with a scale subresource, in the same namespace.
                  type: object
                  required: [kind, name]
                  properties:
                    apiVersion: {type: string}
                    kind: {type: string}
                    name: {type: string}
                timeZone: {type: string, description: An IANA name such as Europe/Berlin.}
                suspend: {type: boolean}
                keepHeadroom: {type: boolean, description: Keep the HPA's maximum as far above its minimum as it was.}
                startingDeadlineSeconds: {type: integer, minimum: 0, description: A missed firing older than this is skipped.}
                excludeDates:
                  description: Schedules that begin "* * *", naming days on which no job fires.
                  type: array
                  items: {type: string}
                jobs:
                  type: array
                  minItems: 1
                  maxItems: 1000
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name, schedule, targetSize]
                    properties:
                      name: {type: string, minLength: 1}
                      schedule: {type: string, description: "Second, minute, hour, day of month, month, day of week."}
                      targetSize: {type: integer, format: int32, minimum: 0}
                      runOnce: {type: boolean}
                      holdFor: {type: string, description: "For so long, such as 48h, no other job goes below its target."}
            status:
              type: object
              properties:
                error: {type: string, description: Why the spec can't be used.}
                next: {type: string}
                applied: {type: integer, description: The replicas or the HPA's minimum that the last firing set.}
                headroom: {type: object, additionalProperties: {type: integer}}
                inFlight:
                  description: The firing that is changing its target right now. It lets a new leader finish it without repeating it.
                  type: object
                  properties:
                    job: {type: string}
                    time: {type: string, format: date-time}
                    target: {type: string}
                    before: {type: object, additionalProperties: {type: integer}}
                    after: {type: object, additionalProperties: {type: integer}}
                    headroom: {type: object, additionalProperties: {type: integer}}
                    workloadVersion: {type: string}
                    hpaVersion: {type: string}
                jobs:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      schedule: {type: string}
                      since: {type: string, format: date-time, description: Nothing up to here is owed.}
                      lastTime: {type: string, format: date-time}
                      lastResult: {type: string}
                      message: {type: string}
                      nextTime: {type: string, format: date-time}
                      heldUntil: {type: string, format: date-time}
                      done: {type: boolean}
