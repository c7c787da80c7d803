# One image for the head, the GPU workers, jobs and the service. torch's wheel brings CUDA.
FROM rayproject/ray:2.61.0-py311

WORKDIR /home/ray/precofact
COPY --chown=ray:users constraints.txt pyproject.toml README.md LICENSE ./
COPY --chown=ray:users precofact precofact
RUN pip install --no-cache-dir -c constraints.txt .
COPY --chown=ray:users jobs jobs
COPY --chown=ray:users tune tune

ENV RAY_USAGE_STATS_ENABLED=0 HF_HUB_DISABLE_TELEMETRY=1 NVIDIA_DRIVER_CAPABILITIES=compute,utility
