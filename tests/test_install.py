"""An installed copy runs a study from an empty folder."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.skipif(shutil.which("uv") is None, reason="builds and installs with uv")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_init_and_run(tmp_path, source):
    def call(*command, cwd=tmp_path, code=0):
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, env=environment)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    if source == "wheel":
        call("uv", "build", "--out-dir", tmp_path, ROOT)
        requirement = next(tmp_path.glob("*.whl"))
    elif (ROOT / ".git").exists():
        requirement = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("needs a git checkout")
    call("uv", "venv", "--python", sys.executable, "env")
    call("uv", "pip", "install", "--python", "env", "--no-deps", requirement)
    # The dependencies are borrowed, but not this checkout's own editable install.
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert (site / "pecok_sbm/py.typed").exists()

    (empty := tmp_path / "empty folder").mkdir()
    command = tmp_path / "env/bin/pecok-sbm"
    call(command, "init", cwd=empty)
    assert "left as it is" in call(command, "init", cwd=empty, code=1)
    assert "run_trials" in call(command, "run", "--dry-run", cwd=empty)
    assert not (empty / "results").exists()
    assert "540 trials on 180 graphs" in call(command, "run", "--cores", "2", cwd=empty)
    assert (empty / "figures/mine/three-blocks/diagram.png").exists()
