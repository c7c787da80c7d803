"""`precofact tune ensemble`: from members' predictions to a calibrated ensemble."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from pydantic import TypeAdapter

from precofact.commands.runner import settings_key
from precofact.io import storage
from precofact.io.progress import log
from precofact.io.rows.reading import RecordReader
from precofact.io.storage.work import beside, work_folder
from precofact.schema import spec
from precofact.schema.errors import PrecofactError
from precofact.training.ensemble.selection import Selection, TunedEnsemble, select_ensemble
from precofact.training.ensemble.trials import Problem, Trial
from precofact.training.evaluation.joining import Joined, join, read_by_id

_TRIALS = TypeAdapter(list[Trial])


class Searcher(Protocol):
    def __call__(
        self,
        problems: Sequence[Problem],
        trials: int,
        seed: int,
        on_done: Callable[[int, list[Trial]], None],
    ) -> None: ...


def tune_ensemble(
    searcher: Searcher, members: Mapping[str, Joined], settings: spec.Search, seed: int, work: str
) -> Selection:
    """Each fold's search is stored when it ends, so a killed run does not repeat it."""
    probabilities = {}
    for name, joined in members.items():
        if joined.missing:
            raise PrecofactError(
                f"the member {name} has no prediction for {len(joined.missing)} gold rows, "
                f"such as id {joined.missing[0]}"
            )
        if (given := joined.probabilities) is None:
            raise PrecofactError(f"the predictions of {name} have no `probabilities`")
        if silent := sum(row.probabilities is None for _, row in joined.pairs):
            log.warning("%s has no probabilities for %d rows; they count as even", name, silent)
        probabilities[name] = given

    def path_of(problem: Problem) -> str:
        arrays = b"".join(a.tobytes() for a in (problem.gold, *problem.probabilities.values()))
        key = settings_key(hashlib.sha256(arrays).hexdigest(), list(members), settings.trials, seed)
        return f"{work}/search/{key}.json"

    def search(problems: Sequence[Problem]) -> list[list[Trial]]:
        paths = list(map(path_of, problems))
        todo = [number for number, path in enumerate(paths) if not storage.exists(path)]

        def tell(number: int, outcome: str) -> None:
            log.info("Ensemble search %d of %d: %s", number + 1, len(paths), outcome)

        def keep(at: int, trials: list[Trial]) -> None:
            storage.write_json(paths[todo[at]], _TRIALS.dump_python(trials, mode="json"))
            tell(todo[at], "done")

        for number in sorted(set(range(len(paths))).difference(todo)):
            tell(number, "kept from before")
        if todo:
            searcher([problems[number] for number in todo], settings.trials, seed, keep)
        return [_TRIALS.validate_python(storage.read_json(path)) for path in paths]

    first = next(iter(members.values()))
    return select_ensemble(Problem(probabilities, first.gold), first.groups, search, settings, seed)


def tune_from_files(
    searcher: Searcher,
    gold: str,
    members: Mapping[str, str],
    settings: spec.Search,
    seed: int,
    output: str,
    files: RecordReader,
) -> TunedEnsemble:
    files.outputs.append(output)
    truth = read_by_id(gold, files, gold=True)
    joined = {
        name: join(truth, read_by_id(path, RecordReader(outputs=[output]), gold=False), path)
        for name, path in members.items()
    }
    with work_folder(beside(output)) as work:
        tuned = tune_ensemble(searcher, joined, settings, seed, work).ensemble
        storage.write_json(output, tuned.model_dump(mode="json"))
    storage.remove(work)
    return tuned
