"""Named arrays in one file, which is mapped and not read. NumPy's own archives cannot be mapped."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
_ALIGNMENT = 64


def save_arrays(arrays: Mapping[str, NDArray[Any]], path: Path) -> None:
    places = {}
    with path.open("wb") as file:
        for name, array in arrays.items():
            places[name] = (array.dtype.str, len(array), file.tell())
            file.write(array.data)
            file.write(bytes(_ALIGNMENT - file.tell() % _ALIGNMENT))
    path.with_suffix(".json").write_text(json.dumps(places))


def open_arrays(path: Path) -> Arrays:
    places = json.loads(path.with_suffix(".json").read_bytes())
    if not places:
        return {}
    mapped = np.memmap(path, mode="r")
    return {name: np.frombuffer(mapped, dtype, length, start) for name, (dtype, length, start) in places.items()}
