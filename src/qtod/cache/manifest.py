"""The list of an entry's files, by which damage is noticed."""

import json
import time
from pathlib import Path
from typing import Any

from qtod.cache.hashes import content_key, file_digest

MANIFEST = ".qtod-manifest.json"


def write_manifest(folder: Path, owner: str) -> None:
    files = {}
    for file in folder.rglob("*"):
        status = file.stat()
        if file.is_file() and status.st_size:  # empty files are the locks of libraries, which come and go
            record = {"size": status.st_size, "modified": status.st_mtime_ns, "sha256": file_digest(file)}
            files[file.relative_to(folder).as_posix()] = record
    (folder / MANIFEST).write_text(json.dumps({"owner": owner, "created": time.time(), "files": files}))


def read_manifest(folder: Path) -> Any:
    return json.loads((folder / MANIFEST).read_bytes())


def is_intact(folder: Path) -> bool:
    """Whether each file is as it was built. Only a file whose time has changed is read."""
    try:
        for name, record in read_manifest(folder)["files"].items():
            status = (folder / name).stat()
            if status.st_size != record["size"]:
                return False
            if status.st_mtime_ns != record["modified"] and content_key(folder / name) != record["sha256"]:
                return False
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False
    return True
