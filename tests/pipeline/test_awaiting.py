import asyncio
import threading

import pytest

from precofact import PrecofactError, Verifier
from precofact.pipeline.bundle import open_bundle


def test_many_at_once_give_what_each_gives_alone(recipe_file):
    verifier = Verifier.load(recipe_file, answers=False)
    texts = [f"The mill has {number} looms." for number in range(8)]

    async def together():
        checks = (verifier.acheck(text, "It has 4 looms.") for text in ["", *texts])
        return await asyncio.gather(*checks, return_exceptions=True)

    refused, *checked = asyncio.run(together())
    assert isinstance(refused, PrecofactError)
    assert [each.text for each in checked] == texts
    alone = [verifier.check(text, "It has 4 looms.").score for text in texts]
    assert [each.score for each in checked] == pytest.approx(alone, abs=1e-5)


def test_the_loop_and_its_threads_stay_free(recipe_file, monkeypatch):
    verifier, released = Verifier(open_bundle(recipe_file)), threading.Event()
    monkeypatch.setattr(verifier, "check_many", lambda rows: [released.wait(10)])

    async def beside_other_work():
        checks = asyncio.gather(*(verifier.acheck("It is old.") for _ in range(50)))
        await asyncio.sleep(0)
        await asyncio.to_thread(released.set)
        return await checks

    assert all(asyncio.run(beside_other_work()))


def test_a_text_beside_messages_is_refused(recipe_file):
    with pytest.raises(PrecofactError, match="either text, or messages"):
        Verifier(open_bundle(recipe_file)).check("It is old.", messages=[])
