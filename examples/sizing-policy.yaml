# Shows in its status what web's pods would get. With `mode: apply` and `--enforce sizing`, they get it.
apiVersion: allot.dev/v1alpha1
kind: SizingPolicy
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  mode: observe
  minAllowed: {cpu: 50m, memory: 64Mi}
  maxAllowed: {cpu: 2, memory: 4Gi}
  preventKills: {memoryCeiling: 6Gi}
