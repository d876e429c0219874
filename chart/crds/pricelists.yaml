apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pricelists.allot.dev
  annotations:  # Deleting a CRD deletes its objects, so no prune may.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: allot.dev
  scope: Cluster
  names: {kind: PriceList, plural: pricelists, singular: pricelist, categories: [allot]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Currency, type: string, jsonPath: .spec.currency}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: What nodes cost. Each price is a decimal number in quotation marks.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              properties:
                currency: {type: string}
                nodes:
                  description: A node takes the first entry that matches.
                  type: array
                  items:
                    type: object
                    required: [perHour]
                    properties:
                      matchLabels: {type: object, additionalProperties: {type: string}}
                      perHour: {type: string, pattern: '^([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$'}
                resources:
                  description: >
                    The price of an hour of one core, one GiB or one device. These rates price a node that no entry
                    matches, and split the price of one that an entry does.
                  type: object
                  additionalProperties: {type: string, pattern: '^([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$'}
