# A made-up cluster to try the commands on: allot nodes -f examples/cluster.yaml
apiVersion: v1
kind: Node
metadata: {name: node-a, labels: {zone: east, disk: ssd}}
status:
  capacity: {cpu: 4, memory: 8Gi, pods: 110}
  allocatable: {cpu: 3900m, memory: 7Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata: {name: node-b, labels: {zone: west}}
status:
  capacity: {cpu: 8, memory: 16Gi, pods: 110, example.com/gpu: 2}
  allocatable: {cpu: 7900m, memory: 15Gi, pods: 110, example.com/gpu: 2}
---
apiVersion: v1
kind: Pod
metadata: {name: db-0, namespace: shop, labels: {app: db}}
spec:
  nodeName: node-a
  initContainers:
    - {name: migrate, image: db, resources: {requests: {cpu: 3}}}
  containers:
    - {name: db, image: db, resources: {requests: {cpu: 1, memory: 4Gi}, limits: {cpu: 2, memory: 6Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: cache, namespace: shop, labels: {app: cache}}
spec:
  nodeName: node-a
  containers:
    - {name: cache, image: cache, resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: train, namespace: ml}
spec:
  nodeName: node-b
  containers:
    - {name: train, image: train, resources: {limits: {cpu: 4, memory: 8Gi, example.com/gpu: 1}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: web, image: web, resources: {requests: {cpu: 250m, memory: 256Mi}}}
