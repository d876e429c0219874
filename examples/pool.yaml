# A made-up pool of nodes with room to spare: allot plan consolidate -f examples/pool.yaml
apiVersion: v1
kind: Node
metadata:
  name: east-1
  labels: {kubernetes.io/hostname: east-1, topology.kubernetes.io/zone: east, node.kubernetes.io/instance-type: small}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: east-2
  labels: {kubernetes.io/hostname: east-2, topology.kubernetes.io/zone: east, node.kubernetes.io/instance-type: small}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: west-1
  labels: {kubernetes.io/hostname: west-1, topology.kubernetes.io/zone: west, node.kubernetes.io/instance-type: small}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: west-2
  labels: {kubernetes.io/hostname: west-2, topology.kubernetes.io/zone: west, node.kubernetes.io/instance-type: small}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  namespace: shop
  labels: {app: db}
  annotations: {karpenter.sh/do-not-disrupt: "true"}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]
spec:
  nodeName: east-1
  containers: [{name: main, image: db, resources: {requests: {cpu: 2, memory: 8Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: web-a
  namespace: shop
  labels: {app: web}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, controller: true}]
spec:
  nodeName: east-2
  containers: [{name: main, image: web, resources: {requests: {cpu: 1, memory: 2Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: web-b
  namespace: shop
  labels: {app: web}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, controller: true}]
spec:
  nodeName: west-1
  containers: [{name: main, image: web, resources: {requests: {cpu: 1, memory: 2Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: web-c
  namespace: shop
  labels: {app: web}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, controller: true}]
spec:
  nodeName: west-2
  containers: [{name: main, image: web, resources: {requests: {cpu: 1, memory: 2Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: queue-a
  namespace: data
  labels: {app: queue}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: queue, controller: true}]
spec:
  nodeName: west-1
  containers: [{name: main, image: queue, resources: {requests: {cpu: 1500m, memory: 4Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: import-a
  namespace: data
  labels: {app: import}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: import, controller: true}]
spec:
  containers: [{name: main, image: import, resources: {requests: {cpu: 3500m, memory: 6Gi}}}]
