import zipfile

import pytest

from tests.servers import finished
from tests.tiny import ROOT


@pytest.mark.slow
def test_the_wheel_holds_the_whole_package_and_works_outside_the_checkout(tmp_path):
    finished("pip", "wheel", "--no-deps", "--no-build-isolation", "--no-index", "-w", tmp_path, ".")
    [wheel] = tmp_path.glob("*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    source = (path for path in (ROOT / "precofact").rglob("*.*") if path.suffix != ".pyc")
    assert packed == {str(path.relative_to(ROOT)) for path in source}

    finished("pip", "install", "--no-deps", "--no-index", "--target", tmp_path / "site", wheel)
    # In one process, so that the models load once. `-P` keeps the checkout off the path.
    program = """
import contextlib, precofact, precofact.cli
verifier = precofact.Verifier.load(answers=False)
print(precofact.__file__, verifier.verify("It is old.", "It is very old.").label)
check = ["check", "--text", "It is new.", "--evidence", "It is old."]
for command in (["read", "examples/sources/history.pdf"], check):
    with contextlib.suppress(SystemExit):
        precofact.cli.main(command)
"""
    printed = finished("python", "-P", "-c", program, env={"PYTHONPATH": str(tmp_path / "site")})
    assert f"{tmp_path}/site/precofact/__init__.py Support" in printed
    assert "opened to traffic in 1991" in printed and "Not supported" in printed
