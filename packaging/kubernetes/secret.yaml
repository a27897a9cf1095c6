# The form of the two secrets. Fill in a copy outside the repository, or make them as docs/install.md shows.
apiVersion: v1
kind: Secret
metadata: { name: sandgate-keys, namespace: sandgate }
stringData:
  log.key: "" # made once by `sandgate log key`, with the store set
  ca.key: "" # made once by `sandgate ca`
---
apiVersion: v1
kind: Secret
metadata: { name: sandgate-credentials, namespace: sandgate }
stringData: # The gates' environment: add each upstream's token_env.
  PGPASSWORD: ""
  AWS_ACCESS_KEY_ID: ""
  AWS_SECRET_ACCESS_KEY: ""
