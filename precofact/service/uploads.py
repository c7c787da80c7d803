"""Work on an uploaded file, in a process apart: a hostile file may crash or stall its reader."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Literal, Self, TypeVar

import ray
from fastapi import HTTPException
from pydantic import Base64Bytes, BaseModel, Field, model_validator
from ray.exceptions import RayError

from precofact.io.documents.blocks import Note, with_places
from precofact.io.documents.loading import read_blocks
from precofact.io.documents.source import source_text
from precofact.io.reports.comments import commented
from precofact.schema.checked import CheckedText
from precofact.schema.errors import PrecofactError
from precofact.schema.records import MAX_EVIDENCE_CHARACTERS, check_texts
from precofact.schema.texts import MAX_TEXT_CHARACTERS
from precofact.service.guards import RETRY_AFTER

_AT_ONCE, _SECONDS = 2, 60
Result = TypeVar("Result")
Role = Literal["draft", "source"]


class Place(BaseModel):
    start: int
    place: str


class ReadDocument(BaseModel):
    text: str = Field(description="As Markdown, ready to be a `text` or a part of `evidence`.")
    places: list[Place] = Field(
        description="The page, heading, or sheet and row, from each offset."
    )
    notes: list[str] = Field(description="What could not be read of it.")


class Commenting(BaseModel):
    checked: CheckedText
    draft: Base64Bytes | None = None  # the Word file that was checked

    @model_validator(mode="after")
    def _fits_its_text(self) -> Self:
        text = self.checked.text
        check_texts([text], MAX_TEXT_CHARACTERS, "text")
        marked = [(part.start, part.end) for part in self.checked.spans]
        marked += [(part.start, part.end) for part in self.checked.claims]
        if not all(0 <= start < end <= len(text) for start, end in marked):
            raise ValueError("has a span or a claim that lies outside its text")
        return self


def _read(name: str, content: bytes, role: Role) -> ReadDocument:
    blocks = read_blocks(name, content, "utf-8-sig")
    text, places = source_text(blocks) if role == "source" else with_places(blocks)
    if len(text) > MAX_EVIDENCE_CHARACTERS:
        raise PrecofactError(
            f"{name}: has {len(text):,} characters; the limit is {MAX_EVIDENCE_CHARACTERS:,}"
        )
    return ReadDocument(
        text=text,
        places=[Place(start=start, place=place) for start, place in places],
        notes=[block.text for block in blocks if isinstance(block, Note)],
    )


def _result_or_refusal(work: Callable[[], Result]) -> Result | str:
    try:
        return work()
    except PrecofactError as error:  # returned, as Ray would log what is raised
        return str(error).partition(", or name its encoding")[0]


_task = ray.remote(num_cpus=0, max_retries=0)(_result_or_refusal)


async def _run_apart(work: Callable[[], Result]) -> Result | str:
    task = _task.remote(work)
    try:
        return await asyncio.wait_for(task, _SECONDS)
    finally:
        ray.cancel(task, force=True)


class Uploads:
    def __init__(self) -> None:
        self._room = asyncio.Semaphore(_AT_ONCE)

    async def read(self, name: str, content: bytes, role: Role) -> ReadDocument:
        return await self._run(partial(_read, name, content, role), f"{name}: could not be read")

    async def comment(self, asked: Commenting) -> bytes:
        work = partial(commented, asked.checked, asked.draft)
        return await self._run(work, "the draft could not be given its comments")

    async def _run(self, work: Callable[[], Result], failure: str) -> Result:
        if self._room.locked():
            raise HTTPException(429, "other files are being read", RETRY_AFTER)
        async with self._room:
            try:
                found = await _run_apart(work)
            except (TimeoutError, RayError):
                found = f"{failure} in {_SECONDS} seconds; it may be broken"
        if isinstance(found, str):
            raise HTTPException(422, found)
        return found
