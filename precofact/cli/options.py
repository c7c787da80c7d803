"""Options that several commands share."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Option

from precofact.schema.errors import PrecofactError

if TYPE_CHECKING:
    from precofact.cluster.runner import RayRunner
    from precofact.commands.runner import Runner
    from precofact.io.rows.reading import RecordReader

INPUT_HELP = "A file, folder, glob, s3:// address or hf://NAME:SPLIT."
SOURCE_HELP = "A document, a corpus of rows, a folder or a glob."
Texts = list[str] | None
Sources = Annotated[Texts, Option("--source", metavar="PATH", help=f"{SOURCE_HELP} Repeat it.")]
Index = Annotated[str | None, Option("--index", help="Find the evidence in this index.")]

Columns = Annotated[
    Texts, Option("--column", metavar="FIELD=COLUMN", help="Take a field from another column.")
]
Labels = Annotated[
    Texts, Option("--label", metavar="VALUE=LABEL", help="Say which label a value means.")
]
Encoding = Annotated[str, Option(help="Of text files.", show_default="UTF-8")]
SkipInvalid = Annotated[
    bool, Option("--skip-invalid", help="List bad rows and files aside instead of stopping.")
]
Overrides = Annotated[Texts, Option("--set", metavar="KEY=VALUE", help="Override a recipe key.")]
RecipeName = Annotated[
    str, Option("--recipe", help="default, accurate, small, base, long, paper, or a YAML file.")
]
Model = Annotated[
    str | None,
    Option("--model", help="default, accurate, stock, a bundle, or a recipe to use untrained."),
]
Fast = Annotated[
    bool, Option("--fast", help="Lower precision, and smaller models where they will do.")
]
NoAnswers = Annotated[bool, Option("--no-answers", help="Skip questions, answers and aspects.")]
UseRay = Annotated[bool, Option("--ray/--no-ray", help="Run on Ray, or in this process.")]
Train = Annotated[str, Option(help=f"Labelled rows. {INPUT_HELP}")]
Validation = Annotated[
    str | None,
    Option(help="Labelled rows to choose checkpoints on.", show_default="a fifth of --train"),
]
TargetError = Annotated[float, Option(min=0.001, max=0.999, help="Among rows that need no review.")]
OutputFile = Annotated[
    str, Option("--output", "-o", help="A .jsonl, .json, .csv, .tsv, .parquet or .zip file.")
]
OutputFolder = Annotated[str, Option("--output", "-o", help="A folder or s3:// address.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of tables.")]
Report = Annotated[str | None, Option(help="Write an HTML report here.")]
UTF8 = "utf-8-sig"


def pairs(values: Sequence[str] | None, option: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for value in values or ():
        name, equals, meaning = value.partition("=")
        if not (name and equals and meaning):
            raise PrecofactError(f"{option} takes two parts with = between them, not {value}")
        if name in found:
            raise PrecofactError(f"{option} names {name} twice")
        found[name] = meaning
    return found


def refuse_unused(when: str, flags: Mapping[str, object]) -> None:
    """A flag is honoured or refused. `flags` has a true value for each one that was given."""
    if given := [flag for flag, value in flags.items() if value]:
        raise PrecofactError(f"{' and '.join(given)} would have no effect {when}")


def counts(tally: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in sorted(tally.items()) if count)


def warn_of_file_names(texts: Sequence[str], remedy: str) -> None:
    from precofact.io.progress import log

    for text in filter(os.path.isfile, texts):
        log.warning(
            "warning: %r names a file, but is taken as the text itself. "
            "To give what the file holds, %s",
            text,
            remedy,
        )


def record_reader(
    columns: Texts, labels: Texts, encoding: str, skip_invalid: bool = False, texts: bool = False
) -> "RecordReader":
    from precofact.io.rows.dialect import Dialect
    from precofact.io.rows.reading import RecordReader

    dialect = Dialect(pairs(columns, "--column"), pairs(labels, "--label"), encoding, texts)
    return RecordReader(dialect, skip_invalid)


@contextmanager
def ray_runner() -> Iterator["RayRunner"]:
    from precofact.cluster.capacity import Capacity
    from precofact.cluster.runner import RayRunner

    with ExitStack() as lifetime:
        yield RayRunner(lifetime, Capacity.from_environment())


@contextmanager
def runner(use_ray: bool) -> Iterator["Runner"]:
    from precofact.commands.runner import Runner

    with ExitStack() as lifetime:
        yield lifetime.enter_context(ray_runner()) if use_ray else Runner()
