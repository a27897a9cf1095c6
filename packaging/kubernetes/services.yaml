apiVersion: v1
kind: Service
metadata:
  name: sandgate
spec:
  selector: { app: sandgate }
  ports:
    - { name: gate, port: 4880, targetPort: gate }
---
apiVersion: v1
kind: Service
metadata:
  name: sandgate-admin
spec:
  selector: { app: sandgate }
  ports:
    - { name: admin, port: 4881, targetPort: admin }
