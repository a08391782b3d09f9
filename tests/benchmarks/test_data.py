import json
import lzma
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from qtod.corpora.build import build_corpora
from qtod.corpora.sources import SOURCES
from qtod.errors import CorpusError


@pytest.fixture
def site(shared, tmp_path):
    """The sources under github.com's paths. DF-Net's dev file stands in for its train file, which has the same form."""
    for name, source in SOURCES.items():
        path = tmp_path / "site" / source.path
        path.parent.mkdir(parents=True, exist_ok=True)
        stored = shared / "raw" / f"{name.replace('dfnet_train', 'dfnet_dev')}.xz"
        path.write_bytes(lzma.decompress(stored.read_bytes()))
    return tmp_path / "site"


@pytest.fixture
def mirror(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_built_corpora_equal_the_reference_copies(command, mirror, shared, tmp_path):
    assert "2425 train, 302 dev, 304 test dialogues" in command("data", tmp_path / "out", "--mirror", mirror)
    references = sorted(shared.glob("*/*.json"))
    assert len(references) == 14
    for reference in references:
        built = tmp_path / "out" / reference.relative_to(shared)
        expected = shared / "mwoz/dev.json" if reference == shared / "mwoz/train.json" else reference
        assert json.loads(built.read_bytes()) == json.loads(expected.read_bytes()), reference


def test_a_changed_source_is_refused_and_not_kept(site, mirror, tmp_path):
    (site / SOURCES["CamRest676_dev.json"].path).write_text("[]")
    with pytest.raises(CorpusError, match="CamRest676_dev.json has the checksum"):
        build_corpora(tmp_path / "out", ["camrest"], mirror)
    assert [path.name for path in (tmp_path / "out").rglob("*.json")] == ["CamRest676_train.json"]


def test_only_a_damaged_download_is_fetched_again(site, mirror, tmp_path):
    build_corpora(tmp_path / "out", ["camrest"], mirror)
    (site / SOURCES["CamRest676_train.json"].path).unlink()
    (tmp_path / "out/raw/CamRest676_dev.json").write_text("cut")
    build_corpora(tmp_path / "out", ["camrest"], mirror)
    assert len(json.loads((tmp_path / "out/raw/CamRest676_dev.json").read_bytes())) == 135


def test_an_absent_source_is_named(site, mirror, tmp_path):
    (site / SOURCES["kvret_dataset_public.zip"].path).unlink()
    with pytest.raises(CorpusError, match="kvret_dataset_public.zip: HTTP Error 404"):
        build_corpora(tmp_path / "out", ["smd"], mirror)


def test_the_file_with_no_checksum_must_still_have_the_right_form(site, mirror, tmp_path):
    (site / SOURCES["dfnet_train.txt"].path).write_text("<html>Sign in</html>")
    with pytest.raises(CorpusError, match="dfnet_train.txt is not in DF-Net's format"):
        build_corpora(tmp_path / "out", ["mwoz"], mirror)
