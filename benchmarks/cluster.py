"""What passes through the driver, and what Ray costs, with tiny random models.

Name the parts to run: training, ranks, million.
"""

import json
import os
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import yaml
from common import report, run, start, timed

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests import clusters, tiny

folder = Path(tempfile.mkdtemp())
model = tiny.build_models(folder)["nli"]
recipe = folder / "recipe.yaml"
content = {"questions": {"generator": "none"}, "judge": {"model": model}}
recipe.write_text(yaml.safe_dump(content | {"members": {"text": {"model": model}}}))


def rows(count, words=1):
    path, labels = folder / f"{count}-{words}.jsonl", ["Support", "Neutral", "Refute"]
    with path.open("w") as file:
        for n in range(count):
            row = {"id": n, "claim": f"the {n}", "evidence": f"the {n} " * words}
            file.write(json.dumps(row | {"label": labels[n % 3]}) + "\n")
    return path


def training():
    """Rows of 600 characters, cut to 32 tokens so that encoding them is quick."""
    options = ["--recipe", recipe, "--set", "training={max_steps: 2, workers: 2}"]
    options += ["--set", "members.text={max_tokens: 32, policy: truncate}"]
    options += ["--set", f"members.text.model={model}", "--set", "members.text.lengths.evidence=20"]
    for count in (20_000, 200_000):
        data = ["--train", rows(count, 60), "--validation", rows(64)]
        report(f"{count} rows", **run("train", "classifier", *options, *data, "-o", folder / "t"))


def _rank(rank, job):
    import torch.distributed as dist

    from precofact.io.storage.shards import Shard
    from precofact.training.batches import training_steps

    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    dist.init_process_group("gloo", f"file://{job.folder}/meet", rank=rank, world_size=2)
    sizes, read = [], Shard.read
    Shard.read = lambda shard: sizes.append(os.path.getsize(shard.path)) or read(shard)
    sum(1 for _ in training_steps(job, 0))
    stored = sum(os.path.getsize(shard.path) for shard in job.shards["train"])
    report(f"rank {rank}", share_of_bytes=sum(sizes) / stored)


def ranks():
    """One epoch's reading of the first 5,000 rows of VitaminC."""
    import torch.multiprocessing
    from common import records

    from precofact.commands.fitting import Trainer
    from precofact.commands.runner import Runner, Step
    from precofact.io.recipes import load_recipe
    from precofact.training.job import TrainingJob
    from precofact.training.tasks.classifier import ClassifierTask

    loaded = load_recipe(str(recipe), ["training.epochs=1"])
    task, found = ClassifierTask(loaded.members["text"], {}), records("vitaminc/train.jsonl")[:5000]
    shards = Trainer(Runner(), loaded, str(folder)).store("train", (r.to_row() for r in found))
    steps = [Step(lambda: task.encode)]
    shards = Runner().map("Encoding", shards, steps, "", str(folder), ".parquet")
    job = TrainingJob(task, loaded.training, 0, {"train": shards}, len(found), str(folder))
    torch.multiprocessing.start_processes(_rank, (job,), nprocs=2, start_method="fork")


def _cpu_seconds():
    """Of all the processes that this one has started."""
    total = os.times().children_user + os.times().children_system
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:2])
    return total


def million(count=1_000_000):
    """A head and two nodes of one CPU. One is killed half-way, and another then joins."""
    options = ["--model", recipe, "--no-answers"]
    one_core = {"env": os.environ | {"OMP_NUM_THREADS": "1"}}
    seconds = []
    for few in (256, 20_256):
        before = _cpu_seconds()
        start("verify", rows(few), "-o", folder / "few.jsonl", *options, **one_core).wait()
        seconds.append(_cpu_seconds() - before)
    alone = (seconds[1] - seconds[0]) / 20_000

    source, output, memory = rows(count), folder / "out.jsonl", {}
    with ExitStack() as lifetime, timed() as clock:
        cluster = clusters.Cluster(lifetime, folder)
        cluster.resize(2)
        driver = start(
            "verify", source, "-o", output, "--ray", *options, env=os.environ | cluster.env
        )
        busy, killed = [], False
        while driver.poll() is None:
            with suppress(psutil.Error, FileNotFoundError):
                total, done = (len(os.listdir(f"{output}.work/{n}")) for n in ("input", "output"))
                quarter = min(4 * done // total, 3)
                memory[quarter] = max(memory.get(quarter, 0), driver.memory_info().rss / 1e9)
                busy.append((_cpu_seconds(), done))
                if quarter == 2 and not killed:
                    cluster.replace_oldest_node()
                    killed = True
            time.sleep(3)
    steady = [(at, done) for at, done in busy if total / 8 < done < total / 2]
    (first, before), (last, after) = steady[0], steady[-1]
    on_ray = (last - first) / ((after - before) * 256)
    with output.open() as file:
        whole = [json.loads(line)["id"] for line in file] == list(range(count))
    report("a million", seconds=clock.seconds, each_once_in_order=whole, killed=killed)
    report("driver GB by quarter", **{str(quarter + 1): gb for quarter, gb in memory.items()})
    report("core ms a row", alone=1000 * alone, on_ray=1000 * on_ray)


for part in sys.argv[1:]:
    globals()[part]()
