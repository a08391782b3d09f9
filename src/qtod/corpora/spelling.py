"""CamRest and MultiWOZ set punctuation apart, which costs T5 a token a mark. The model sees it closed up."""

import re
import string

_PUNCTUATION = re.compile(f"([{re.escape(string.punctuation)}])")


def spaced(text: str) -> str:
    """Lower case, with a space on both sides of each punctuation mark."""
    return " ".join(_PUNCTUATION.sub(r" \1 ", text.lower()).split())


def for_model(text: str) -> str:
    """Ordinary punctuation, and a capital I, which is one token where the small one is two."""
    text = re.sub(r" ?' ?(s|t|m|d|ll|re|ve)\b", r"'\1", text).replace(" n't", "n't")
    text = re.sub(r"(?<=\d) : (?=\d\d)", ":", text)
    text = re.sub(r" ([.,?!])(?= |$)", r"\1", text)
    return re.sub(r"(?<![\w.])i(?=[ '])", "I", text)


def for_corpus(corpus: str, text: str) -> str:
    """A model's reply as the corpus would have written it."""
    text = text.lower()
    if corpus == "mwoz":
        return spaced(text)
    if corpus == "camrest":
        # The comma of a postcode, "c.b 2, 1 a.b", stays where it is.
        return re.sub(
            r"(?<=\S)(?<!c\.b \d)(?<!c\.b \d\d)(n't|'(?:s|m|d|ll|re|ve)|[.,?!])(?=[.,?!]*(?: |$))", r" \1", text
        )
    return text
