# Made-up prices: allot cost -f examples/pool.yaml -f examples/prices.yaml
apiVersion: allot.dev/v1alpha1
kind: PriceList
metadata:
  name: default
spec:
  currency: USD
  nodes:
    - matchLabels: {node.kubernetes.io/instance-type: small}
      perHour: "0.16"
    - matchLabels: {node.kubernetes.io/instance-type: large}
      perHour: "0.30"
  resources:
    cpu: "0.03"
    memory: "0.0025"
    example.com/gpu: "0.90"
