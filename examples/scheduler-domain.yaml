# Pods with `schedulerName: batch` get the batch pool to themselves, on the stock scheduler.
apiVersion: allot.dev/v1alpha1
kind: SchedulerDomain
metadata: {name: batch}
spec:
  schedulerNames: [batch]
  nodeSelector: ["pool:batch"]
  exclusive: true
  enforce: true
