import pyarrow as pa
import pytest

from precofact.cluster.columns import COLUMNS, from_columns, to_columns
from precofact.pipeline.bundle import open_bundle
from precofact.pipeline.flow import stages_for
from precofact.pipeline.stage import load_stages
from precofact.schema.cases import Case, TextCase
from precofact.schema.records import OpenRecord
from precofact.schema.texts import TextRecord


@pytest.mark.parametrize("texts", [False, True])
def test_cases_come_back_whole_after_every_stage(recipe_file, rows, texts):
    evidence, own = ["Zoë won 33 cups.", "Zoë won none."], {"id": 10**30, "note": {"a": [None]}}
    if texts:
        cases = [TextCase(TextRecord(text="Zoë won [1]. She left.", evidence=evidence, **own))]
    else:
        cases = [
            Case.of(OpenRecord(**row)) for row in (rows[0], rows[1] | own | {"evidence": evidence})
        ]
    for stage in stages_for(open_bundle(recipe_file), texts=texts):
        cases = load_stages([stage])(cases)
        [row] = pa.Table.from_pylist([to_columns(cases)], pa.schema(COLUMNS)).to_pylist()
        assert from_columns(**row) == cases
        assert row["documents"].count(evidence[0]) == bool(row["cases"])
