"""`precofact doctor`."""

import platform
from typing import Annotated

from typer import Exit, Option

from precofact.cli import options as o


def doctor(
    use_ray: Annotated[bool, Option("--ray", help="Check every node of the cluster.")] = False,
    model: o.Model = None,
    folder: Annotated[
        str | None, Option("--storage", help="Where outputs will go: a folder or s3:// address.")
    ] = None,
) -> None:
    """Check devices, drivers, the compiler, models and storage, and take one training step."""
    from precofact.cli.display import show_table
    from precofact.commands.doctor import examine
    from precofact.io import storage

    folder = folder and storage.absolute(folder)
    model = storage.absolute(model) if model and storage.exists(model) else model
    if use_ray:
        from precofact.cluster.doctor import examine_nodes

        with o.ray_runner() as runner:
            runner.connect()
            nodes = examine_nodes(runner.capacity, model, folder)
    else:
        nodes = {platform.node(): examine(model, folder)}
    for node, findings in nodes.items():
        show_table([node, "", ""], ([f.subject, f.state, f.detail] for f in findings))
    if any(finding.state == "fault" for findings in nodes.values() for finding in findings):
        raise Exit(1)
