"""`qtod.json`, the file that makes a folder a qtod model."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from qtod.errors import ModelError

CARD_FILE = "qtod.json"
FORMAT_VERSION = 1
DEFAULT_PROMPTS = {
    "query": "translate dialogue context to query: ",
    "reply": "generate system response based on knowledge and dialogue context: ",
}


@dataclass(frozen=True)
class Card:
    prompts: dict[str, str] = field(default_factory=DEFAULT_PROMPTS.copy)
    base: str | None = None
    """Beside an adapter: the Hugging Face id or the folder of the model that it changes."""
    revision: str | None = None
    identity: str = ""
    """In a converted folder: what it was converted from."""

    @classmethod
    def read(cls, folder: Path) -> "Card":
        """The folder's card, or the defaults where it has none."""
        path = folder / CARD_FILE
        if not path.exists():
            return cls()
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT_VERSION:
                raise ModelError(
                    f"The model in {folder} has format {stored['format']}, and this qtod reads up to format "
                    f"{FORMAT_VERSION}. Upgrade qtod."
                )
            prompts = DEFAULT_PROMPTS | stored["prompts"]
            return cls(prompts, stored.get("base"), stored.get("revision"), stored.get("identity", ""))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"Cannot read {path}: {error!r}") from error

    def to_json(self) -> str:
        stored = {"format": FORMAT_VERSION} | {name: value for name, value in asdict(self).items() if value}
        return json.dumps(stored, indent=2) + "\n"
