"""Reads an uploaded document, in a process apart: a hostile file may crash or stall its reader."""

import asyncio

import ray
from fastapi import HTTPException
from pydantic import BaseModel, Field
from ray.exceptions import RayError

from precofact.io.documents.blocks import Note, with_places
from precofact.io.documents.loading import read_blocks
from precofact.schema.errors import PrecofactError
from precofact.schema.records import MAX_EVIDENCE_CHARACTERS
from precofact.service.guards import RETRY_AFTER

_AT_ONCE, _SECONDS = 2, 60


class Place(BaseModel):
    start: int
    place: str


class ReadDocument(BaseModel):
    text: str = Field(description="As Markdown, ready to be a `text` or a part of `evidence`.")
    places: list[Place] = Field(
        description="The page, heading, or sheet and row, from each offset."
    )
    notes: list[str] = Field(description="What could not be read of it.")


def _read(name: str, content: bytes) -> dict[str, object] | str:
    try:
        blocks = read_blocks(name, content, "utf-8-sig")
    except PrecofactError as error:  # returned, as Ray would log what is raised
        return str(error).partition(", or name its encoding")[0]
    text, places = with_places(blocks)
    if len(text) > MAX_EVIDENCE_CHARACTERS:
        return f"{name}: has {len(text):,} characters; the limit is {MAX_EVIDENCE_CHARACTERS:,}"
    return {
        "text": text,
        "places": [{"start": start, "place": place} for start, place in places],
        "notes": [block.text for block in blocks if isinstance(block, Note)],
    }


class Uploads:
    def __init__(self) -> None:
        self._task = ray.remote(num_cpus=0, max_retries=0)(_read)
        self._room = asyncio.Semaphore(_AT_ONCE)

    async def read(self, name: str, content: bytes) -> ReadDocument:
        if self._room.locked():
            raise HTTPException(429, "other files are being read", RETRY_AFTER)
        async with self._room:
            task = self._task.remote(name, content)
            try:
                found = await asyncio.wait_for(task, _SECONDS)
            except (TimeoutError, RayError):
                found = f"{name}: could not be read in {_SECONDS} seconds; it may be broken"
            finally:
                ray.cancel(task, force=True)
        if isinstance(found, str):
            raise HTTPException(422, found)
        return ReadDocument.model_validate(found)
