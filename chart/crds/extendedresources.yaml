apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: extendedresources.allot.dev
  annotations:  # Deleting a CRD deletes its objects, so no prune may.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: allot.dev
  scope: Cluster
  names: {kind: ExtendedResource, plural: extendedresources, singular: extendedresource, categories: [allot]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Resource, type: string, jsonPath: .spec.resource}
        - {name: Quantity, type: string, jsonPath: .spec.quantity}
        - {name: Selector, type: string, jsonPath: .spec.nodeSelector}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: Each node that matches offers so much of an extended resource.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [resource, quantity]
              properties:
                resource:
                  description: DOMAIN/NAME, such as example.com/dongle.
                  type: string
                  maxLength: 308
                  x-kubernetes-validations:
                    - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                      message: it needs a domain and a name of up to 63 characters, like example.com/dongle
                    - rule: "!self.contains('kubernetes.io/')"
                      message: kubernetes.io and the domains below it are reserved
                quantity:
                  description: A whole number, such as 4 or 800Gi.
                  x-kubernetes-int-or-string: true
                  pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                  minimum: 0
                nodeSelector:
                  description: Labels that a node must have. Without any, every node.
                  type: object
                  additionalProperties: {type: string}
