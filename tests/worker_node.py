"""A worker node on loopback, started as Ray's own test clusters start theirs.

`ray start --address` would insist on the machine's outside address.
"""

import os
import signal
import tempfile

from ray._private.node import Node
from ray._private.parameter import RayParams

parameters = RayParams(
    gcs_address=os.environ["RAY_ADDRESS"],
    node_ip_address="127.0.0.1",
    num_cpus=1,
    object_store_memory=200_000_000,
    min_worker_port=0,
    max_worker_port=0,
    dashboard_agent_listen_port=0,
    labels={},
    temp_dir=tempfile.mkdtemp(
        prefix="", dir=os.environ["RAY_TMPDIR"]
    ),  # as on a machine of its own
)
node = Node(parameters, head=False)
print("Ray runtime started")  # as `ray start` says, once the node is registered
signal.pause()
