"""Text to T5's tokens and back, for the engine and the trainer alike.

T5's own tokenizer puts a space on both sides of a slot (`<extra_id_N>`), so "(<extra_id_1>)," would not survive it.
Here the text after a slot says for itself whether it starts with a space. A slot is taken to follow a space, except
after an opening bracket or the like, so it usually costs one token; the other spacing costs one more.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import tokenizers

from qtod.errors import ModelError

PAD, END, UNKNOWN = 0, 1, 2
MAX_PROMPT_TOKENS = 1024

_SLOT = re.compile(r"(<extra_id_[1-9]?[0-9]>)")
_SPACE = "▁"
_OPENERS = tuple("([$£€#/")
_JOIN = UNKNOWN  # it spells nothing, so before a slot it can mean "no space here"


class Tokenizer:
    def __init__(self, folder: Path) -> None:
        try:
            self._pieces = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # the library raises nothing narrower
            raise ModelError(f"Cannot read {folder / 'tokenizer.json'}: {error}") from error
        self._pieces.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace(prepend_scheme="never")
        self._pieces.no_truncation()
        self._pieces.no_padding()
        (self._space,) = self.ids([_SPACE])
        added = self._pieces.get_added_tokens_decoder()
        self._slots = {token.content: number for number, token in added.items() if _SLOT.fullmatch(token.content)}
        self.slot_ids: frozenset[int] = frozenset(self._slots.values())
        self._reserved = self.slot_ids | {PAD, END}

    def encode(self, text: str, limit: int | None = None) -> list[int]:
        """Token ids, ending in END. Past `limit` the middle goes: the start names the task and the end is newest."""
        text = " ".join(text.split())
        *parts, last = _SLOT.split(f" {text}" if text else "")
        ids: list[int] = []
        for before, slot in zip(parts[::2], parts[1::2], strict=True):
            ids += self._encode_plain(before.removesuffix(" "))
            spaced = before.endswith(" ")
            if spaced != self._implies_space(ids[-1] if ids else PAD):
                ids.append(self._space if spaced else _JOIN)
            ids.append(self._slots.get(slot, UNKNOWN))
        ids += [*self._encode_plain(last), END]
        if limit is not None and len(ids) > limit:
            del ids[limit // 4 : limit // 4 + len(ids) - limit]
        return ids

    def decode(self, ids: Sequence[int]) -> str:
        pieces = []
        for previous, current in zip([PAD, *ids], ids, strict=False):
            if current in self.slot_ids and self._implies_space(previous):
                pieces.append(" ")
            if current > UNKNOWN:
                pieces.append(self._pieces.id_to_token(current) or "")
        return " ".join("".join(pieces).replace(_SPACE, " ").split())

    def names(self, ids: Sequence[int]) -> list[str]:
        """The tokens as CTranslate2 knows them. A model has a few more rows than its tokenizer has tokens."""
        return [self._pieces.id_to_token(number) or f"<unused_{number}>" for number in ids]

    def ids(self, names: Sequence[str]) -> list[int]:
        return [UNKNOWN if (number := self._pieces.token_to_id(name)) is None else number for name in names]

    def _encode_plain(self, text: str) -> list[int]:
        """A "</s>" that someone typed is only text, and must not end the prompt."""
        ids = self._pieces.encode(text.encode(errors="replace").decode(), add_special_tokens=False).ids
        return [UNKNOWN if number in self._reserved else number for number in ids]

    def _implies_space(self, previous: int) -> bool:
        return previous != _JOIN and not self.names([previous])[0].endswith(_OPENERS)
