# serve run serve/config.yaml, or serve deploy serve/config.yaml. docs/serving.md lists the args.
proxy_location: EveryNode
http_options:
  host: 127.0.0.1  # any other needs PRECOFACT_API_KEY in the cluster's environment
  port: 8000
applications:
  - name: precofact
    route_prefix: /
    import_path: precofact.service.application:build
    args:
      model: null  # a bundle's folder or s3:// address, or `accurate`; null is the default
      fast: false
      scaling:
        min_replicas: 1
