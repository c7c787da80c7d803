import gzip
import json
import zipfile

import datasets
import pytest

from precofact import PrecofactError
from precofact.io.rows.dialect import Dialect
from precofact.io.rows.reading import RecordReader
from precofact.io.rows.squad import read_answered
from precofact.io.rows.writing import write_rows
from precofact.io.storage.shards import write_shards
from tests.tiny import peak_bytes, write_jsonl

ROW = {"claim": "Zoë won.", "evidence": "Zoë came first; Al, second.", "label": "Support"}
CLEAN = 'claim,evidence,label\nZoë won.,"Zoë came first; Al, second.",Support\n'


def read(path, **dialect):
    return list(RecordReader(Dialect(**dialect)).records(str(path)))


def essentials(records):
    return [record.model_dump(mode="json", include=set(ROW)) for record in records]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Claims, checked in May\n\n" + CLEAN,
        CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("claim,evidence,label", "CLAIM ,Evidence,Label,,"),
        'sep=;\nclaim;evidence;label\nZoë won.;"Zoë came first; Al, second.";SUPPORTS\n',
        "hypothesis\tpremise\tgold_label\nZoë won.\tZoë came first; Al, second.\te\n",
        'claim, evidence, label\nZoë won., "Zoë came first; Al, second.", Support\n',
    ],
)
def test_spreadsheet_habits_change_nothing(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert essentials(read(tmp_path / "a.csv")) == [ROW]


def test_a_cell_of_a_megabyte(tmp_path):
    (tmp_path / "a.csv").write_text("claim,evidence\nx," + "y" * 10**6)
    assert len(read(tmp_path / "a.csv")[0].evidence) == 10**6


def test_another_encoding_is_named_not_guessed(tmp_path):
    (tmp_path / "a.csv").write_bytes(CLEAN.encode("cp1252"))
    with pytest.raises(PrecofactError, match="--encoding cp1252"):
        read(tmp_path / "a.csv")
    assert essentials(read(tmp_path / "a.csv", encoding="cp1252")) == [ROW]


def test_folders_and_globs_number_their_rows_across_files(tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [ROW])
    (tmp_path / "b.json.gz").write_bytes(gzip.compress(json.dumps([ROW, ROW]).encode()))
    write_jsonl(tmp_path / "c.json", [ROW, ROW])  # lines, under the other suffix
    (tmp_path / "_SUCCESS").touch()
    assert [record.id for record in read(tmp_path)] == [1, 2, 3, 4, 5]
    assert len(read(tmp_path / "*.gz")) == 2


def test_s3_files_folders_and_globs(bucket):
    for name in ("a.parquet", "b.csv"):
        write_rows([ROW], f"{bucket}/in/{name}")
    assert essentials(read(f"{bucket}/in")) == [ROW, ROW]
    assert essentials(read(f"{bucket}/in/*.csv")) == [ROW]


def test_hugging_face_labels_come_with_their_names(tmp_path):
    dataset = datasets.Dataset.from_list([ROW | {"label": 1}, ROW | {"label": -1}])
    dataset = dataset.cast_column("label", datasets.ClassLabel(names=["neutral", "contradiction"]))
    dataset.to_parquet(tmp_path / "train.parquet")
    for source in (tmp_path / "train.parquet", f"hf://{tmp_path}:train"):
        assert [record.label for record in read(source)] == ["Refute", None]


def test_columns_and_labels_can_be_mapped(tmp_path):
    path = write_jsonl(
        tmp_path / "a.jsonl", [{"text": "a", "claim": 7, "body": ["b", "c"], "label": 0}]
    )
    columns = {"claim": "text", "evidence": "body"}
    with pytest.raises(PrecofactError, match="number 0 is ambiguous"):
        read(path, columns=columns)
    [record] = read(path, columns=columns, labels={"0": "Refute"})
    assert (record.claim, record.documents, record.label) == ("a", ("b", "c"), "Refute")
    assert record.input_claim == 7


def test_null_and_short_lists_are_tolerated(tmp_path):
    rows = [
        ROW | {"question": None},
        ROW | {"question": ["a?", None, "c?"], "claim_answer": [None]},
    ]
    first, second = read(write_jsonl(tmp_path / "a.jsonl", rows))
    assert (first.question, second.question, second.claim_answer) == ([], ["a?", "", "c?"], [None])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"claim": " "}, "field 'claim': is empty"),
        ({"claim": "x" * 5001}, "field 'claim': has 5,001 characters; the limit is 5,000"),
        ({"claim": "\ud83d"}, "field 'claim': holds half of a surrogate pair"),
        ({"evidence": ["x" * 10**6] * 2 + ["x"]}, "field 'evidence': has 2,000,001 characters"),
        ({"evidence": [1]}, "field 'evidence': must be text or a list of texts"),
        ({"question": ["a?"] * 65}, "field 'question': has 65 questions"),
        ({"label": "mostly true"}, "field 'label': 'mostly true' is not"),
        ({"note": "\ud83d"}, "field 'note': is not valid Unicode"),
    ],
)
def test_a_bad_row_is_named_or_set_aside(tmp_path, change, message):
    path = write_jsonl(tmp_path / "a.jsonl", [ROW, ROW | change, ROW])
    with pytest.raises(PrecofactError) as refusal:
        read(path)
    assert f"a.jsonl, row 2: {message}" in str(refusal.value)
    reading = RecordReader(skip_invalid=True)
    assert [record.id for record in reading.records(path)] == [1, 3]
    assert [(row["row"], row["content"]) for row in reading.skipped] == [(2, ROW | change)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b'claim,evidence\na,"b\nc,d\n', "row 2: a quotation mark"),
        ("a.csv", b"claim,evidence\na,b,c\n", "row 2: has 3 cells under 2 columns"),
        ("a.csv", b"claim,evidence,Claim\na,b,c\n", "two columns are named claim"),
        ("a.csv", b"x,y\na,b\n", "no header that names claim and evidence"),
        ("a.json", b'[{"claim": "a"', "line 1, column 15"),
        ("a.jsonl", b"", "has no rows"),
        ("a.jsonl.gz", gzip.compress(json.dumps(ROW).encode())[:-9], "cannot read"),
        ("a.parquet", b"PAR1", "cannot read"),
        ("a.xlsx", b"", "save it as"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_names_its_fault(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PrecofactError, match=message):
        read(tmp_path / name)


def test_publishers_own_layouts(data):
    for path in (data / "raw").iterdir():
        records = read(path)
        assert len(records) == 5
        assert all(record.label for record in records)


def test_squad(tmp_path):
    qas = [
        {"question": "Who?", "answers": [{"text": "Al", "answer_start": 7}]},
        {"question": "Why?", "answers": []},
    ]
    (tmp_path / "a.json").write_text(
        json.dumps({"data": [{"paragraphs": [{"context": "Al saw Al", "qas": qas}]}]})
    )
    records = list(read_answered(str(tmp_path / "a.json"), RecordReader()))
    assert [(r.evidence_answer, r.answer_start) for r in records] == [(["Al"], 7), ([""], 0)]


@pytest.mark.parametrize(
    "cell",
    [
        "['a b' \"c's\"]",
        "['a b'\n \"c's\"]",
        "[np.str_('a b'), np.str_(\"c's\")]",
        '["a b", "c\\u0027s"]',
    ],
)
def test_a_list_cell_as_any_library_spells_it(tmp_path, cell):
    write_rows([{"claim": "x", "evidence": cell}], f"{tmp_path}/a.csv")
    assert read(tmp_path / "a.csv")[0].documents == ("a b", "c's")


@pytest.mark.parametrize("header", ["Claim #,Claim", "claim_,claim", "statement,Claim"])
def test_the_exact_name_wins(tmp_path, header):
    (tmp_path / "a.csv").write_text(f"{header},evidence\n7,It opened.,b\n")
    assert read(tmp_path / "a.csv")[0].claim == "It opened."


def test_two_columns_that_could_be_one_field_are_named(tmp_path):
    path = write_jsonl(
        tmp_path / "a.jsonl", [{"claim": "a", "context": "b", "retrieval_context": "c"}]
    )
    with pytest.raises(PrecofactError, match=r"'context' and 'retrieval_context'.*--column"):
        list(RecordReader(skip_invalid=True).records(path))
    assert read(path, columns={"evidence": "retrieval_context"})[0].evidence == "c"


@pytest.mark.parametrize(
    "cells",
    [
        ['"open', "plain", "last"],
        ['"open', "plain", 'ends so"'],
        ['"Hi" she said', '"open', '"too'],
    ],
)
def test_a_quotation_mark_in_unquoted_tsv_is_text(tmp_path, cells):
    (tmp_path / "a.tsv").write_text("claim\tevidence\n" + "".join(f"x\t{c}\n" for c in cells))
    assert [record.evidence for record in read(tmp_path / "a.tsv")] == cells


def test_quoted_tsv_still_spans_lines(tmp_path):
    (tmp_path / "a.tsv").write_text('claim\tevidence\nx\t"a\nb\tc\nd ""e"""\ny\tf\n')
    assert [record.evidence for record in read(tmp_path / "a.tsv")] == ['a\nb\tc\nd "e"', "f"]


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("a.csv", CLEAN, CLEAN),
        ("a.csv", CLEAN.rstrip(), CLEAN),
        (
            "a.csv",
            CLEAN,
            '"label","evidence","claim"\nSupport,"Zoë came first; Al, second.",Zoë won.',
        ),
        ("a.jsonl", json.dumps(ROW) + "\n", json.dumps(ROW)),
    ],
)
def test_files_joined_with_their_byte_order_marks(tmp_path, name, first, second):
    (tmp_path / name).write_text(f"\ufeff{first}\ufeff{second}")
    assert essentials(read(tmp_path / name)) == [ROW, ROW]


@pytest.mark.parametrize(
    "header",
    [
        "claim,evidence,\ntext,text,",
        "claim,evidence,\n,Source 1,Source 2",
        "claim,evidence,\n(one line),(pasted),",
    ],
)
def test_a_header_of_two_rows_is_named(tmp_path, header):
    (tmp_path / "a.csv").write_text(f"{header}\na,b,c\n")
    with pytest.raises(PrecofactError, match="row 2: looks like a second row of the header"):
        read(tmp_path / "a.csv")


@pytest.mark.parametrize("label", [True, "False"])
def test_true_and_false_get_the_option_to_use(tmp_path, label):
    path = write_jsonl(tmp_path / "a.jsonl", [ROW | {"label": label}])
    with pytest.raises(PrecofactError, match="--label True=Support --label False=Refute"):
        read(path)
    assert read(path, labels={"True": "Support", "False": "Refute"})[0].label


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.json.gz", "a.csv.gz", "a.zip"])
def test_what_unpacks_to_far_more_is_refused_early(tmp_path, name):
    if name.endswith(".gz"):  # gzip files join end to end: this one holds 4 GB
        (tmp_path / name).write_bytes(gzip.compress(b" " * 2**22) * 1000)
    else:
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("answer.json", b" " * 2**26)

    def refused():
        with pytest.raises(PrecofactError, match="250 times its size"):
            read(tmp_path / name)

    assert peak_bytes(refused) < 2**27


def test_a_huge_list_cell_is_refused_in_little_memory(tmp_path):
    (tmp_path / "a.csv").write_text('claim,evidence\nx,"[' + "'a', " * 1_200_000 + ']"')

    def refused():
        with pytest.raises(PrecofactError, match="row 2: a cell lists more than 10,000"):
            read(tmp_path / "a.csv")

    assert peak_bytes(refused) < 2**27


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.jsonl.gz"])
def test_rows_stream(tmp_path, name):
    write_rows((ROW | {"evidence": f"{n} " * 2000} for n in range(2000)), f"{tmp_path}/{name}")
    records = RecordReader().records(f"{tmp_path}/{name}")  # 18 MB in all
    assert peak_bytes(lambda: write_shards((r.to_row() for r in records), str(tmp_path))) < 2**22
