# Gives each node with the label disk=ssd 800Gi of scratch space that pods can ask for.
apiVersion: allot.dev/v1alpha1
kind: ExtendedResource
metadata:
  name: scratch
spec:
  resource: example.com/scratch
  quantity: 800Gi
  nodeSelector:
    disk: ssd
