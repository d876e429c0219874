apiVersion: v2
name: allot
description: Resource accounting, placement and scheduled scaling for Kubernetes nodes
version: 0.2.0
appVersion: 0.2.0
# From 1.30 on, a pod's token names its node, which is what holds an agent to its own.
kubeVersion: ">=1.30.0-0"
