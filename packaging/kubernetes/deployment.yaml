apiVersion: apps/v1
kind: Deployment
metadata:
  name: sandgate
spec:
  replicas: 3
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app: sandgate }
  template:
    metadata:
      labels: { app: sandgate }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would be variables called SANDGATE_*.
      terminationGracePeriodSeconds: 35 # preStop, then drain_timeout
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: sandgate }
      containers:
        - name: gate
          image: sandgate
          envFrom:
            - secretRef: { name: sandgate-credentials }
          ports:
            - { name: gate, containerPort: 4880 }
            - { name: admin, containerPort: 4881 }
          startupProbe:
            httpGet: { path: /-/health, port: gate }
            periodSeconds: 2
            failureThreshold: 450 # A new release may first have to migrate a large store.
          readinessProbe:
            httpGet: { path: /-/health, port: gate }
            periodSeconds: 2
            timeoutSeconds: 2
          # Not /-/health: a gate that has lost the database recovers by itself, and a restart would not help.
          livenessProbe:
            tcpSocket: { port: gate }
          lifecycle:
            preStop: # Connections go on arriving until every node has heard that the pod is leaving.
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: "1", memory: 1Gi, ephemeral-storage: 30Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/sandgate }
            - { name: keys, mountPath: /var/lib/sandgate/ca.key, subPath: ca.key, readOnly: true }
            - { name: keys, mountPath: /run/keys, readOnly: true }
            - { name: settings, mountPath: /etc/sandgate, readOnly: true }
            - { name: policy, mountPath: /run/policy, readOnly: true }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - name: data # only a cache
          emptyDir: { sizeLimit: 30Gi }
        - name: keys
          secret: { secretName: sandgate-keys, defaultMode: 288 } # 0440
        - name: settings
          configMap: { name: sandgate-settings }
        - name: policy
          configMap: { name: sandgate-policy }
        - name: scratch
          emptyDir: {}
