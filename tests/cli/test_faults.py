"""Real faults while a file is indexed. Each ends in the right answer or one clear line, and the next run works."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys

import pytest

from qtod import cache

ROWS = 3000
# The program, with a hook at the point where an index has its words on the disk but not yet its numbers.
HOOKED = """
import os, sys
from qtod.cli import main
from qtod.retrieval import embedded

save = embedded.save_arrays
embedded.save_arrays = lambda *arguments: ({hook}, save(*arguments))
main()
"""


@pytest.fixture
def search(tmp_path):
    path = tmp_path / "lamps.csv"
    rows = (f"Lamp {n},{('red', 'blue')[n % 2]},{n},w{n} x{n} y{n} z{n}\n" for n in range(ROWS))
    path.write_text("Name,Colour,Price,Marks\n" + "".join(rows))
    return "search", path, "find; red; price under 100; highest price", "--json"


def assert_right(output):
    found = json.loads(output)
    assert (found["total"], found["records"][0]["Name"]) == (50, "Lamp 98")


def assert_refused(done, cause):
    (line,) = [line for line in done.stderr.splitlines() if not line.endswith("...")]  # progress, on a busy machine
    assert cause in line and "QTOD_CACHE" in line
    assert not done.stdout


def leftovers():
    return list(cache.root().glob("*/*.partial"))


def hooked(hook, search):
    command = [sys.executable, "-c", HOOKED.format(hook=hook), *search]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def unshared(*arguments):
    if not shutil.which("unshare") or subprocess.run(["unshare", *arguments, "true"], capture_output=True).returncode:
        pytest.skip("this machine does not allow user namespaces, or mounts in them")
    return "unshare", *arguments


def on_a_disk_of(size):
    """The cache is a tmpfs that only this one run sees."""
    mount = f'mount -t tmpfs -o size={size} tmpfs "$QTOD_CACHE" && "$@"'
    return unshared("--map-root-user", "--mount", "sh", "-c", mount, "sh")


@pytest.fixture
def sizes(qtod, search):
    """Of the files in a finished entry, which is then removed."""
    qtod(*search)
    (entry,) = cache.entries()
    found = [file.stat().st_size for file in entry.path.rglob("*") if file.is_file()]
    cache.clear()
    return found


def test_a_disk_that_fills_at_any_stage(qtod, search, sizes):
    for share in (0.01, 0.2, 0.4, 0.6, 0.8):  # none near 1, since the index's size varies from build to build
        assert_refused(qtod(*search, under=on_a_disk_of(int(share * sum(sizes))), status=1), "No space left")
    assert_right(qtod(*search, under=on_a_disk_of(3 * (sum(sizes) + len(sizes) * resource.getpagesize()))).stdout)


def test_a_write_that_is_cut_short_leaves_nothing_behind(qtod, search, sizes):
    for size in (1000, max(sizes) // 2):
        # With -B, or Python would leave its compiled modules cut short too.
        assert_refused(qtod(*search, python=["-B"], caps={resource.RLIMIT_FSIZE: size}, status=1), "File too large")
        assert not cache.entries() and not leftovers()
    assert_right(qtod(*search).stdout)


def test_a_read_only_cache_serves_what_it_has_and_names_what_it_cannot_do(qtod, search):
    as_a_user = unshared("--map-user=1000") if os.geteuid() == 0 else ()  # root may write anywhere
    qtod(*search)
    subprocess.run(["chmod", "-R", "a-w", cache.root()], check=True)
    try:
        assert_right(qtod(*search, under=as_a_user).stdout)
        with search[1].open("a") as file:
            file.write("Lantern,green,7,\n")
        assert_refused(qtod(*search, under=as_a_user, status=1), "Permission denied")
    finally:
        subprocess.run(["chmod", "-R", "u+w", cache.root()], check=True)
    assert_right(qtod(*search, under=as_a_user).stdout)


def test_a_kill_in_the_middle_of_the_index(qtod, search):
    with hooked("os.kill(os.getpid(), 9)", search) as killed:
        assert killed.wait() == -signal.SIGKILL
    (partial,) = leftovers()
    assert any((partial / "index").iterdir()) and not cache.entries()
    assert_right(qtod(*search).stdout)
    assert len(cache.entries()) == 1 and not leftovers()


@pytest.mark.parametrize("first_dies", [False, True])
def test_a_second_process_waits_for_the_first_and_builds_only_if_it_must(search, first_dies):
    with hooked("print('building', flush=True), sys.stdin.readline()", search) as first:
        assert first.stdout.readline() == "building\n"
        with hooked("print('building', file=sys.stderr)", search) as second:
            try:
                assert any(line.startswith("Waiting for another qtod process") for line in second.stderr)
            finally:
                first.kill() if first_dies else first.stdin.close()
            assert_right(second.stdout.read())
            assert ("building" in second.stderr.read()) == first_dies
        if not first_dies:
            assert_right(first.stdout.read())
    assert len(cache.entries()) == 1 and not leftovers()
