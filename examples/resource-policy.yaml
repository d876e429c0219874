# web fills the on-demand pool up to two pods, spills to spot nodes, and gives those back first.
apiVersion: allot.dev/v1alpha1
kind: ResourcePolicy
metadata: {name: web}
spec:
  selector: {app: web}
  subsets:
    - name: fixed
      maxReplicas: 2
      nodeSelectorTerm:
        - {key: pool, operator: In, values: [fixed]}
    - name: elastic
      maxReplicas: 100
      nodeSelectorTerm:
        - {key: pool, operator: In, values: [elastic]}
      tolerations:
        - {key: spot, operator: Exists, effect: NoSchedule}
