"""`precofact read`: a document as the model will see it."""

import json
import re
from typing import Annotated

from typer import Argument, Option

from precofact.cli import options as o


def read(
    file: Annotated[str, Argument(metavar="FILE", help="A document, or - for standard input.")],
    as_json: Annotated[bool, Option("--json", help="JSON Lines, with each one's place.")] = False,
    encoding: o.Encoding = o.UTF8,
) -> None:
    """Print a document as the model will see it, a statement a line."""
    from precofact.io.documents.loading import read_file
    from precofact.io.documents.source import source_statements

    for text, place in source_statements(read_file(file, encoding)):
        if as_json:
            print(json.dumps({"text": text, "place": place}, ensure_ascii=False))
        else:  # a file's control characters must not drive the terminal
            print(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text))
