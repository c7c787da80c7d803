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
    program = "import precofact as p; v = p.Verifier.load(answers=False); "
    program += "print(p.__file__, v.verify('It is old.', 'It is very old.').label)"
    printed = finished("python", "-P", "-c", program, env={"PYTHONPATH": str(tmp_path / "site")})
    assert f"{tmp_path}/site/precofact/__init__.py Support" in printed
