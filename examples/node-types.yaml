# Types of node to choose from: allot plan nodes -f examples/pool.yaml --like examples/node-types.yaml
apiVersion: v1
kind: Node
metadata:
  name: small
  labels: {kubernetes.io/hostname: small, topology.kubernetes.io/zone: west, node.kubernetes.io/instance-type: small}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: large
  labels: {kubernetes.io/hostname: large, topology.kubernetes.io/zone: west, node.kubernetes.io/instance-type: large}
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
