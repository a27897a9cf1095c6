# What all gates share. Every address under .example is yours to replace.
public_url: http://sandgate.sandgate.svc:4880
admin_listen: 0.0.0.0:4881
admin_hosts: [sandgate-admin.sandgate.svc]

store: postgres://sandgate@db.example/sandgate
blobs: s3://packages
blobs_endpoint: https://s3.example
log_key: /run/keys/log.key
rules: /run/policy
allowlists: /run/policy
cache_max_size: 20GiB # below the size of the volume `data`

upstreams:
  - { ecosystem: npm, url: "https://registry.example/npm/" }
  - { ecosystem: pypi, url: "https://registry.example/simple/" }
