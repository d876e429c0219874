# Thirty replicas of web for the working day, and three otherwise. Not on New Year's Day.
apiVersion: allot.dev/v1alpha1
kind: CronHorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  timeZone: America/New_York
  excludeDates: ["* * * 1 JAN *"]
  jobs:
    - {name: open, schedule: "0 45 8 * * MON-FRI", targetSize: 30}
    - {name: close, schedule: "0 0 19 * * MON-FRI", targetSize: 3}
