# Who reaches the gates, and what they reach. The policy that confines the sandboxes is in docs/deploy.md.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sandgate
spec:
  podSelector:
    matchLabels: { app: sandgate }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: sandboxes }
      ports:
        - { protocol: TCP, port: 4880 }
    - from: # Give this label to the namespaces of the orchestrator and of Prometheus.
        - namespaceSelector:
            matchLabels: { sandgate-admin: "true" }
      ports:
        - { protocol: TCP, port: 4881 }
  egress:
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: kube-system }
      ports:
        - { protocol: UDP, port: 53 }
        - { protocol: TCP, port: 53 }
    - ports: # Upstreams, S3 and webhooks; PostgreSQL. Add a `to` where you know their addresses.
        - { protocol: TCP, port: 443 }
        - { protocol: TCP, port: 5432 }
