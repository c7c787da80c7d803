# kubectl apply -f serve/rayservice.yaml. docs/clusters.md says what to set first.
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: precofact
spec:
  serveConfigV2: |
    http_options:
      host: 0.0.0.0  # so the secret must hold PRECOFACT_API_KEY
      port: 8000
    applications:
      - name: precofact
        route_prefix: /
        import_path: precofact.service.application:build
        args:
          model: s3://YOUR-BUCKET/runs/first/bundle
          fast: true
          ingress_replicas: 2
          max_pending_records: 256
  rayClusterConfig:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    authOptions: {mode: token}
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}
      template:
        spec:
          containers:
            - name: head
              image: precofact:0.1.0
              env: [{name: PRECOFACT_WORKER_GPUS, value: "1"}]
              envFrom: [{secretRef: {name: precofact}}]
              resources:
                requests: {cpu: 2, memory: 16Gi}
                limits: {cpu: 2, memory: 16Gi}
    workerGroupSpecs:
      - groupName: gpu
        replicas: 1
        minReplicas: 1
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: precofact:0.1.0
                envFrom: [{secretRef: {name: precofact}}]
                resources:
                  requests: {cpu: 4, memory: 24Gi, nvidia.com/gpu: 1}
                  limits: {cpu: 4, memory: 24Gi, nvidia.com/gpu: 1}
