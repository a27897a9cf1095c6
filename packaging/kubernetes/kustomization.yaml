# A fleet of gates on your PostgreSQL and S3. NOT RUN on a cluster; docs/install.md says what was checked.
# secret.yaml is left out, so that applying this never replaces the keys.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sandgate
resources:
  - deployment.yaml
  - disruption-budget.yaml
  - network-policy.yaml
  - services.yaml
images:
  - { name: sandgate, newName: registry.example/sandgate, newTag: 0.1.0 }
configMapGenerator:
  # Its name follows its content, so a change replaces the pods.
  - { name: sandgate-settings, files: [sandgate.yaml] }
  # Profiles and allowlists, such as `files: [default.yaml, team.txt]`. The gates read changes as they run.
  - { name: sandgate-policy, options: { disableNameSuffixHash: true } }
