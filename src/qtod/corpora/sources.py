"""The public files that the benchmarks are built from, each pinned to a commit."""

import hashlib
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from qtod import progress
from qtod.errors import CorpusError

GITHUB = "https://github.com"
_TIMEOUT_SECONDS = 60

_LABES = "thu-spmi/LABES/raw/60704429e21353fa161082921e016cd763f02c7f/data"
_RETRIEVER = "yizhen20133868/Retriever-Dialogue/raw/a451f8019b441894690b2a0f42e5f3d630089308"
_DF_NET = "LooperXX/DF-Net/raw/20e51a676f88fd885ac367ec646e4b74d92ff8bd/data/MULTIWOZ2.1"
_SYNC_TOD = "dair-iitd/SyncTOD/raw/e63e22a8514c6b15d0072fc0ca7003597a91d52b/data/MultiWOZ"
_MULTIWOZ = "budzianowski/multiwoz/raw/fe0c8e65cfcd8462bd33c86e35f21addc84ca82b/db"


@dataclass(frozen=True)
class Source:
    path: str
    sha256: str | None


SOURCES = {
    "kvret_dataset_public.zip": Source(
        f"{_LABES}/kvret/kvret_dataset_public.zip", "cdf93273731076fae5daea3adc2a08e59eb96953ff214bdbc84bbf2c83880ed3"
    ),
    "CamRest676.zip": Source(
        f"{_LABES}/CamRest676/CamRest676.zip", "b818e0c39367b1daa60892b83e658f75ee9c644858f811229d42c7abc00a6718"
    ),
    "CamRest676_train.json": Source(
        f"{_RETRIEVER}/CamRest676_train.json", "ca9cc43d1e2317eea0187a632e36fdf06ed499603e412bb64e163d83f544dd74"
    ),
    "CamRest676_dev.json": Source(
        f"{_RETRIEVER}/CamRest676_dev.json", "2447dee9cdbbc0d861f0fdc245fb1d63b541b293960eec723ef22e2467651410"
    ),
    "CamRest676_test.json": Source(
        f"{_RETRIEVER}/CamRest676_test.json", "903265c608f06ad6c26eb84a9e8cf1eb10f25b22337e8715cf8a0ef1650e64e0"
    ),
    "dfnet_train.txt": Source(f"{_DF_NET}/train.txt", None),  # no copy was at hand to take a checksum from
    "dfnet_dev.txt": Source(f"{_DF_NET}/dev.txt", "9e4c6ee880416ed647091eedd294eb47586cae95ff8640c8daf477dbd13a8e52"),
    "dfnet_test.txt": Source(f"{_DF_NET}/test.txt", "89016d3afb48a1d9195f918495995f6bae4c3b08cf230fa4d4cd3f9bbaa63ab4"),
    "synctod_entities.json": Source(
        f"{_SYNC_TOD}/entities.json", "433bafbb84d28535ceed2d9c58614e4c039b9b7d930a2e3e3da7c57d5462a618"
    ),
    "restaurant_db.json": Source(
        f"{_MULTIWOZ}/restaurant_db.json", "7864b4e36027af0907d6afe9ed962fecd6c6966cd626b8ae9341708a04ea201a"
    ),
    "hotel_db.json": Source(
        f"{_MULTIWOZ}/hotel_db.json", "7f7d0fa564f6735b6a168a3ab72c7ca6f1180c49fa8a285bd9ebf7dac10e5e45"
    ),
    "attraction_db.json": Source(
        f"{_MULTIWOZ}/attraction_db.json", "2aacc620af4025f1eada5ec83057a866f8e8b72b529f71d2f8bf93bcdd8f8751"
    ),
}


def fetch(name: str, folder: Path, server: str) -> bytes:
    """A source file. It is kept in `folder`, and downloaded again only if that copy is absent or damaged."""
    source, kept = SOURCES[name], folder / name
    if kept.is_file():
        content = kept.read_bytes()
        if source.sha256 in (None, _sha256(content)):
            return content
    url = f"{server.rstrip('/')}/{source.path}"
    content = _download(name, url)
    digest = _sha256(content)
    if source.sha256 is None:
        progress.notice(f"{name} has no known checksum and was not verified; its SHA-256 is {digest}")
    elif digest != source.sha256:
        raise CorpusError(f"{url} has the checksum {digest}, not {source.sha256}.")
    write_whole(kept, content)
    return content


def write_whole(path: Path, content: bytes) -> None:
    """An interrupted write leaves no half of a file under the file's name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)


def _download(name: str, url: str) -> bytes:
    try:
        with progress.task(f"Downloading {name}"), urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            return bytes(response.read())
    except (OSError, HTTPException, ValueError) as error:
        raise CorpusError(f"Cannot download {url}: {error}.") from error


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
