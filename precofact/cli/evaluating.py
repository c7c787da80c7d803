"""The command that scores verdicts, or checked texts."""

import json
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import BaseModel
from typer import Option

from precofact.cli import options as o

_THRESHOLD, _ORDER = 0.3, 4


def evaluate(
    gold: Annotated[str, Option(help=f"Labelled rows. {o.INPUT_HELP}")],
    predictions: Annotated[list[str], Option(help="Repeat it to compare systems or respondents.")],
    as_json: o.AsJson = False,
    report: o.Report = None,
    pool: Annotated[bool, Option("--pool", help="Also score all predictions as one.")] = False,
    threshold: Annotated[float, Option(min=0, max=1, help="Of the joint metric.")] = _THRESHOLD,
    order: Annotated[int, Option(min=1, max=4, help="Of the joint metric's BLEU.")] = _ORDER,
    columns: o.Columns = None,
    labels: o.Labels = None,
    encoding: o.Encoding = o.UTF8,
) -> None:
    """Score verdicts, or checked texts, against gold rows, joined by id."""
    from precofact.cli.scores import show_details, show_systems, show_text_scores
    from precofact.commands.overwriting import refuse_overwriting
    from precofact.training.evaluation.joining import Joined, join, read_by_id
    from precofact.training.evaluation.text_scores import (
        holds_checked_texts,
        read_texts,
        score_texts,
    )
    from precofact.training.evaluation.verdict_scores import JointSettings, score

    refuse_overwriting({"--report": report}, [gold, *predictions])
    names = [PurePosixPath(path).stem for path in predictions]
    paths = dict(
        zip(names if len(set(names)) == len(names) else predictions, predictions, strict=True)
    )
    texts = holds_checked_texts(predictions[0], o.record_reader(None, None, encoding, texts=True))
    gold_files, files = (
        o.record_reader(named, labels, encoding, texts=texts) for named in (columns, None)
    )
    if texts:
        o.refuse_unused("on checked texts; `check` has its own", {"--report": report})
        for_verdicts = {
            "--pool": pool,
            "--label": labels,
            "--threshold": threshold != _THRESHOLD,
            "--order": order != _ORDER,
        }
        o.refuse_unused("on checked texts", for_verdicts)
        known = read_texts(gold, gold_files, gold=True)
        found = {
            name: score_texts(known, read_texts(path, files, gold=False), path)
            for name, path in paths.items()
        }
        (_print_json if as_json else show_text_scores)(found)
        return

    gold_files.outputs = files.outputs = [report] if report else []
    truth = read_by_id(gold, gold_files, gold=True)
    systems = {
        name: join(truth, read_by_id(path, files, gold=False), path) for name, path in paths.items()
    }
    if pool:
        systems["all pooled"] = Joined([p for s in systems.values() for p in s.pairs], [], [])
    joint = JointSettings(threshold=threshold, order=order)
    scores = {name: score(joined, joint) for name, joined in systems.items()}
    if report:
        from precofact.training.evaluation.report import write_report

        write_report(report, systems, scores)
    if as_json:
        _print_json(scores)
        return
    show_systems(scores)
    for name, each in scores.items():
        show_details(name, each)


def _print_json(systems: Mapping[str, BaseModel]) -> None:
    for name, scores in systems.items():
        print(json.dumps({"system": name} | scores.model_dump(mode="json")))
