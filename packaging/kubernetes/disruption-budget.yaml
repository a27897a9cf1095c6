apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sandgate
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow # or an outage of the database would hold up every drain
  selector:
    matchLabels: { app: sandgate }
