import errno
import hashlib
import math
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from qtod import cache, progress
from qtod.cache import hashes
from qtod.cache.manifest import MANIFEST
from qtod.errors import CacheError, ModelError


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("QTOD_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def fill(folder):
    (folder / "data").write_text("content")


def never(folder):
    raise AssertionError("built again")


def killed_build(key):
    code = f"import os; from qtod import cache; cache.build_once('k', {key!r}, lambda _: os.kill(os.getpid(), 9))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL


def test_an_entry_is_built_once_and_is_private(root):
    path = cache.build_once("k", "a/../b", fill, owner="t.csv")
    assert cache.build_once("k", "a/../b", never) == path
    assert [(it.kind, it.owner, it.path, it.size) for it in cache.entries()] == [("k", "t.csv", path, 7)]
    assert {folder.stat().st_mode & 0o777 for folder in (root, path.parent, path)} == {0o700}


@pytest.mark.parametrize(
    ("name", "damage"),
    [("data", "cont"), ("data", "CONTENT"), ("data", None), (MANIFEST, "{"), (MANIFEST, "[]")],
)
def test_a_damaged_entry_is_rebuilt(name, damage):
    file = cache.build_once("k", "a", fill) / name
    if damage is None:
        file.unlink()
    else:
        file.write_text(damage)
        os.utime(file, (1, 1))
    assert (cache.build_once("k", "a", fill) / "data").read_text() == "content"
    cache.build_once("k", "a", never)


def test_a_copied_entry_with_new_times_is_kept():
    path = cache.build_once("k", "a", fill)
    os.utime(path / "data", (1, 1))
    assert cache.build_once("k", "a", never) == path


def test_only_the_same_owners_entries_are_replaced():
    cache.build_once("k", "old", fill, owner="a")
    others = [("k", "1", "b"), ("j", "2", "a"), ("k", "3", ""), ("k", "4", ""), ("k", "new", "a")]
    kept = {cache.build_once(kind, key, fill, owner=owner) for kind, key, owner in others}
    assert {entry.path for entry in cache.entries()} == kept


def test_what_killed_runs_left_is_removed_but_a_running_build_is_not(root):
    killed_build("a")
    killed_build("b")
    assert list(root.glob("k/*.partial"))

    def nested(folder):
        cache.build_once("k", "c", fill)
        fill(folder)

    assert (cache.build_once("k", "a", nested) / "data").exists()
    assert not list(root.glob("k/*.partial"))


def test_a_full_disk_is_named_and_the_next_run_works(root):
    def full(folder):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(CacheError, match="No space left"):
        cache.build_once("k", "a", full)
    with pytest.raises(AssertionError, match="built again"):
        cache.build_once("k", "a", never)
    assert not list(root.glob("k/*.partial"))
    assert cache.build_once("k", "a", fill).is_dir()


def test_another_full_disk_is_not_blamed_on_the_cache():
    def download(folder):
        raise ModelError(f"Cannot fetch the model: {os.strerror(errno.ENOSPC)}")

    with pytest.raises(ModelError, match="Cannot fetch"):
        cache.build_once("k", "a", download)


def test_a_read_only_cache_opens_what_it_has(monkeypatch, tmp_path):
    def refuse(*_, **__):  # permissions would not stop a test that runs as root
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    path = cache.build_once("k", "a", fill)
    monkeypatch.setattr(os, "mkdir", refuse)
    monkeypatch.setattr(os, "open", refuse)
    assert cache.build_once("k", "a", never) == path
    with pytest.raises(CacheError, match="Read-only.*QTOD_CACHE"):
        cache.build_once("k", "b", fill)


def test_clear_and_discard_leave_what_is_not_ours(root):
    path = cache.build_once("k", "a", fill)
    killed_build("b")
    mine = root / "k" / "photos"
    mine.mkdir()
    fill(mine)
    with pytest.raises(CacheError, match="not an entry"):
        cache.discard(mine)
    assert [entry.path for entry in cache.clear()] == [path]
    assert [folder for folder in root.glob("k/*") if folder.is_dir()] == [mine]
    assert (mine / "data").exists()


def test_a_content_key_is_remembered_until_the_file_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(hashes, "_COARSEST_FILE_CLOCK_NS", -math.inf)
    read, digest = [], hashes.file_digest
    monkeypatch.setattr(hashes, "file_digest", lambda path: read.append(path) or digest(path))
    file = tmp_path / "t.csv"
    file.write_text("one")
    assert cache.content_key(file) == cache.content_key(file) == hashlib.sha256(b"one").hexdigest()
    assert len(read) == 1
    times = file.stat()
    other = Path(f"{file}.new")
    other.write_text("two")
    os.utime(other, ns=(times.st_atime_ns, times.st_mtime_ns))
    other.replace(file)
    assert cache.content_key(file) == hashlib.sha256(b"two").hexdigest()


def test_progress_is_silent_until_there_is_a_sink(capsys, monkeypatch):
    heard = []

    class Sink:
        notice = heard.append

        @contextmanager
        def task(self, description, total):
            heard.append((description, total))
            yield heard.append

    monkeypatch.setattr(progress, "_sink", None)
    for sink in (None, Sink()):
        progress.report_to(sink)
        with progress.task("Indexing", 5) as advance:
            advance(2)
        progress.notice("done")
    assert heard == [("Indexing", 5), 2, "done"]
    assert capsys.readouterr() == ("", "")
