# ray up cluster.yaml, from the repository's root. docs/clusters.md says what to set first.
cluster_name: precofact
auth_mode: token
max_workers: 4
idle_timeout_minutes: 10

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

docker:
  image: rayproject/ray:2.61.0-py311
  container_name: precofact
  run_options: ["--ulimit nofile=65536:65536", "-e PRECOFACT_WORKER_GPUS=1"]
  # Ray adds only --runtime=nvidia, which shows no GPU to an image that is not built on CUDA's.
  worker_run_options:
    - -e NVIDIA_VISIBLE_DEVICES=all
    - -e NVIDIA_DRIVER_CAPABILITIES=compute,utility

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # drivers only; work goes to the workers
    node_config:
      InstanceType: m6i.xlarge
      # Ray's own default is an Ubuntu 18.04 image, whose driver is too old for torch's CUDA.
      ImageId: &image resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-22.04/latest/ami-id
      IamInstanceProfile: {Name: precofact-head}  # docs/clusters.md lists its rights
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 200}}]
  gpu:
    min_workers: 0
    max_workers: 4
    resources: {CPU: 8, GPU: 1}
    node_config:
      InstanceType: g5.2xlarge
      ImageId: *image
      IamInstanceProfile: {Name: precofact-worker}  # needs only the bucket
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 200}}]

file_mounts:
  ~/precofact: .
rsync_exclude: ["**/.git", "**/.venv", "**/runs"]

setup_commands:
  - pip install -c ~/precofact/constraints.txt ~/precofact boto3

# The dashboard runs any code that it is sent, so it stays on loopback: use `ray dashboard`.
head_start_ray_commands:
  - ray stop
  - >-
    ray start --head --port=6379 --dashboard-host=127.0.0.1 --disable-usage-stats
    --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
