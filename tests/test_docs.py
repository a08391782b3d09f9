"""The manual's examples run, and its links lead somewhere.

A line such as `<!-- not run: needs a server -->` above a block leaves it to be parsed only.
"""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from qtod.examples import BIKES
from qtod.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^(?P<unrun><!-- not run: [^\n]+ -->\n+)?```(?P<language>\w*)\n(?P<code>.*?)^```$", re.M | re.S)
LINK = re.compile(r'\]\(([^)\s]+)|(?:src|href)="([^"]+)"|^\[[^\]]+\]: (\S+)', re.M)


def blocks(language):
    return [
        pytest.param(block, id=f"{page.name}:{block.string.count(chr(10), 0, block.start('code')) + 1}")
        for page in PAGES
        for block in BLOCK.finditer(page.read_text("utf-8"))
        if block["language"] == language
    ]


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("block", blocks("python"))
def test_a_python_example_runs(block, tmp_path, monkeypatch):
    shutil.copyfile(BIKES, tmp_path / "products.csv")
    (tmp_path / "src").symlink_to(ROOT / "src")
    monkeypatch.chdir(tmp_path)
    code = compile(block["code"], "example", "exec")
    if not block["unrun"]:
        exec(code, {"__name__": "__main__"})


@pytest.mark.parametrize("block", blocks("toml"))
def test_a_settings_sample_loads(block, tmp_path):
    (tmp_path / "sample.toml").write_text(block["code"], "utf-8")
    assert Settings.load(tmp_path / "sample.toml") != Settings()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for found in LINK.findall(re.sub(r"`[^`\n]*`", "", prose(page))):
        link = urlsplit("".join(found))
        if not link.scheme:
            target = page.parent / unquote(link.path) if link.path else page
            assert target.exists(), link.geturl()
            assert not link.fragment or link.fragment in anchors(target), link.geturl()
