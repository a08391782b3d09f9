"""The README's first command, from a new environment outside the checkout."""

import json
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.slow


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8", **options).stdout


def check_install(requirement, folder):
    venv.create(folder / "venv")
    scripts = folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    pip = (sys.executable, "-m", "pip", "--python", scripts.parent)
    run(*pip, "install", "--quiet", "--no-compile", requirement)
    installed = {package["name"].lower() for package in json.loads(run(*pip, "list", "--format=json"))}
    assert "qtod" in installed
    assert not installed & {"torch", "transformers"}

    # The cache is empty, so this is a whole first run: the adapter in the package is merged and converted.
    shown = run(scripts / "qtod", "chat", input="which bike is the cheapest?\n", cwd=folder)
    assert "Tadpole" in shown
    assert "$180" in shown


def test_from_a_wheel(tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("qtod-*.whl")
    check_install(wheel, tmp_path)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_from_a_git_url(tmp_path):
    check_install(f"git+{ROOT.as_uri()}", tmp_path)
