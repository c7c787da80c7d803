"""`precofact compare`: which rows changed between two runs, and whether chance explains it."""

from typing import get_args

from scipy.stats import binomtest

from precofact.commands.gate import share_of
from precofact.commands.matching import match, read_run
from precofact.io.rows.reading import RecordReader
from precofact.schema.comparison import Change, Comparison, Outcome, Shift
from precofact.schema.errors import PrecofactError

SIGNIFICANCE = 0.05
_NOTABLE_SCORE = 0.25  # a row that keeps its outcome is named if its score moves this far
_OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


def compare_files(old: str, new: str, files: RecordReader) -> Comparison:
    pairs, only_old, only_new = match(read_run(old, files), read_run(new, files))
    if not pairs:
        raise PrecofactError(
            f"no row of {new} matches one of {old} by its prompt or its id. "
            "Ids that only count from 1 are not enough, since `check` gives those to any file"
        )
    shares = {outcome: _shift(pairs, outcome) for outcome in reversed(_OUTCOMES)}
    # Apart, or a run that declined everything would make up its lost answers with lost faults.
    gains = [_direction(shares["supported"]), -_direction(shares["unsupported"])]
    return Comparison(
        verdict="worse" if -1 in gains else "better" if 1 in gains else "within noise",
        matched=len(pairs),
        shares=shares,
        worse=sorted((pair for pair in pairs if _gain(pair) < (0, 0)), key=_gain),
        better=sorted((pair for pair in pairs if _gain(pair) > (0, 0)), key=_gain, reverse=True),
        only_old=[entry.answer.id for entry in only_old],
        only_new=[entry.answer.id for entry in only_new],
    )


def _shift(pairs: list[Change], outcome: Outcome) -> Shift:
    has = [(pair.old.outcome == outcome, pair.new.outcome == outcome) for pair in pairs]
    entered, left, stayed = map(has.count, [(False, True), (True, False), (True, True)])
    return Shift(
        old=share_of(stayed + left, len(pairs)),
        new=share_of(stayed + entered, len(pairs)),
        entered=entered,
        left=left,
        # By chance alone, a row that changed is as likely to have gone one way as the other.
        p_value=binomtest(entered, entered + left).pvalue if entered or left else 1.0,
    )


def _direction(shift: Shift) -> int:
    if shift.p_value >= SIGNIFICANCE:
        return 0
    return 1 if shift.entered > shift.left else -1


def _gain(pair: Change) -> tuple[int, float]:
    steps = _OUTCOMES.index(pair.new.outcome) - _OUTCOMES.index(pair.old.outcome)
    moved = pair.new.score - pair.old.score
    return steps, moved if steps or abs(moved) >= _NOTABLE_SCORE else 0
