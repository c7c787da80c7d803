"""The command that offers the checker to an agent."""

import sys
from contextlib import redirect_stdout
from importlib.util import find_spec

from precofact.cli import options as o
from precofact.cli.indexing import index_for
from precofact.schema.errors import PrecofactError


def mcp(
    sources: o.Sources = None,
    index: o.Index = None,
    model: o.Model = None,
    fast: o.Fast = False,
    encoding: o.Encoding = o.UTF8,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Serve check, verify and search to an agent, by the Model Context Protocol on stdio."""
    if not find_spec("mcp"):
        raise PrecofactError("this needs the extra `mcp`: pip install 'precofact[mcp]'")
    if not sources:
        flags = {"--encoding": encoding != o.UTF8, "--skip-invalid": skip_invalid}
        o.refuse_unused("without --source", flags)
    # Standard output is the protocol's. Once the SDK serves, it diverts stray output itself.
    with redirect_stdout(sys.stderr), o.runner(use_ray=False) as runner:
        from precofact.pipeline.bundle import open_bundle
        from precofact.pipeline.verifier import Verifier
        from precofact.retrieval.index.search import Index
        from precofact.service.tools import tool_server

        bundle = open_bundle(model)
        files = o.record_reader(None, None, encoding, skip_invalid)
        index = index_for(sources, index, bundle, runner, files, own=[])
        verifier = Verifier(bundle, fast=fast, index=index)
        server = tool_server(verifier, Index(index) if index else None)
    server.run("stdio")
