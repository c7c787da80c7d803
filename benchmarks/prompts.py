"""The ten prompt designs, on a small local model under `transformers serve`."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import requests
from common import answered, evenly, records, report

from precofact.encoders.hub import model_folder
from precofact.models.prompted import PromptedMember
from precofact.prompting.designs import VERDICT_PROMPTS
from precofact.recipes import load_recipe, schema
from precofact.records import LABELS

URL = "http://127.0.0.1:8732"
rows = evenly(records("vitaminc/dev.jsonl"), 12, key=lambda row: row.label)
cases = answered(load_recipe("small"), rows)
model = model_folder("HuggingFaceTB/SmolLM2-135M-Instruct")
command = [
    Path(sys.executable).with_name("transformers"),
    "serve",
    model,
    "--host",
    "127.0.0.1",
    "--port",
    "8732",
]


def ready():
    with suppress(requests.ConnectionError):
        return requests.get(f"{URL}/health").ok


with (
    tempfile.TemporaryDirectory() as cache,
    subprocess.Popen(command, env=os.environ | {"HF_HUB_OFFLINE": "1"}) as server,
):
    os.environ["XDG_CACHE_HOME"] = cache  # no replies from an earlier run
    try:
        while not ready() and server.poll() is None:
            time.sleep(1)
        for design in VERDICT_PROMPTS:
            settings = schema.Prompted(
                base_url=f"{URL}/v1", model=model, prompt=design, max_reply_tokens=48, concurrency=1
            )
            given = [opinion.probabilities for opinion in PromptedMember(settings)(cases)]
            right = sum(
                bool(p) and LABELS[np.argmax(p)] == row.label
                for p, row in zip(given, rows, strict=True)
            )
            report(design, rows=len(rows), right=right, unparsed=given.count(None))
    finally:
        server.terminate()
