import zipfile

import pytest

from tests.servers import finished
from tests.tiny import ROOT


@pytest.mark.slow
def test_the_wheel_holds_the_whole_package_and_nothing_else(tmp_path):
    finished("pip", "wheel", "--no-deps", "--no-build-isolation", "--no-index", "-w", tmp_path, ".")
    [wheel] = tmp_path.glob("*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    source = (path for path in (ROOT / "precofact").rglob("*.*") if path.suffix != ".pyc")
    assert packed == {str(path.relative_to(ROOT)) for path in source}
