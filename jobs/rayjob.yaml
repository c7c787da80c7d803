# kubectl apply -f jobs/rayjob.yaml. docs/clusters.md says what to set first.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: precofact-pipeline
spec:
  entrypoint: >-
    python /home/ray/precofact/jobs/pipeline.py --recipe base
    --train s3://YOUR-BUCKET/train.jsonl --validation s3://YOUR-BUCKET/validation.jsonl
    -o s3://YOUR-BUCKET/runs/first
  backoffLimit: 2  # a retry goes on from what the last attempt stored
  shutdownAfterJobFinishes: true
  rayClusterSpec:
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
        replicas: 0
        minReplicas: 0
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
