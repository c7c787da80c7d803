"""The tools for agents, as the SDK's own client sees them."""

import asyncio
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from precofact import Verifier
from precofact.pipeline.bundle import open_bundle
from precofact.schema.checked import CheckedClaim, CheckedText, Fault
from precofact.schema.verdicts import Span
from precofact.service.briefs import MOST_FINDINGS, brief_check
from precofact.service.tools import tool_server

SOURCE = "The mill opened in 1820."


def called(server, *calls):
    async def session():
        async with Client(server) as client:
            tools = [tool.name for tool in (await client.list_tools()).tools]
            assert tools == ["check", "verify", "search"]
            return await asyncio.gather(*(client.call_tool(*call) for call in calls))

    return asyncio.run(session())


@pytest.mark.slow
def test_over_stdio_with_its_own_sources(recipe_file, tmp_path, caplog):
    (notes := tmp_path / "notes.md").write_text(SOURCE)
    (other := tmp_path / "other.md").write_text("The mill opened in 1999.")
    arguments = ["-m", "precofact.cli", "mcp", "--source", str(notes), "--model", recipe_file]
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    found, verdict, checked, by_path, refused = called(
        StdioServerParameters(command=sys.executable, args=arguments, env=environment),
        ("search", {"query": "When did the mill open?"}),
        ("verify", {"claim": SOURCE}),
        ("check", {"text": "Xerxes sang twice."}),
        ("verify", {"claim": SOURCE, "evidence": str(other)}),
        ("search", {"query": " "}),
    )
    assert found.structured_content == {"hits": [{"source": str(notes), "says": SOURCE}]}
    assert json.loads(verdict.content[0].text)["sources"] == found.structured_content["hits"]
    assert checked.structured_content["mend"][0]["words"].startswith("Xerxes sang")
    assert "1999" not in by_path.content[0].text
    assert refused.is_error and "field 'query': is empty" in refused.content[0].text
    assert not caplog.records  # the client logs any line that is not the protocol's


def test_bad_calls_say_what_to_change(recipe_file):
    errors = {
        "'evidence': is missing": ("check", {"text": SOURCE}),
        "the limit is 100,000": ("check", {"text": "a" * 100_001, "evidence": SOURCE}),
        "message 1: field 'role'": ("check", {"messages": [{"content": "a"}]}),
        "'claim': is empty": ("verify", {"claim": "", "evidence": SOURCE}),
        "without --source or --index": ("search", {"query": "mill"}),
    }
    results = called(tool_server(Verifier(open_bundle(recipe_file)), None), *errors.values())
    for error, result in zip(errors, results, strict=True):
        assert result.is_error and error in result.content[0].text


def test_a_result_says_what_to_mend_and_no_more():
    text = "It opened in 1830."
    passage = Span(document=0, start=0, end=len(SOURCE), text=SOURCE, source="a.md")
    fault = Fault(start=13, end=17, kind="conflict", passage=passage, suggestion="1820")
    claim = CheckedClaim.model_construct(
        start=0, end=18, working="1830 − 1820 = 10", review_reasons=[], conflict=None
    )
    row = {"id": 1, "text": text, "evidence": SOURCE, "prompt": "", "skipped": [], "warnings": []}
    row |= {"score": 0.123, "supported": False, "needs_review": False, "claims": [claim]}
    assert brief_check(CheckedText(**row, spans=[fault])) == {
        "supported": False,
        "score": 0.12,
        "mend": [
            {
                "words": "1830",
                "start": 13,
                "problem": "conflict",
                "sources": [{"source": "a.md", "says": SOURCE}],
                "suggestion": "1820",
                "working": "1830 − 1820 = 10",
            }
        ],
    }
    many = brief_check(CheckedText(**row, spans=[fault] * (MOST_FINDINGS + 2)))
    assert (len(many["mend"]), many["more_to_mend"]) == (MOST_FINDINGS, 2)
