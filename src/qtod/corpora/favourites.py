"""The rows that a corpus's operators liked to offer when several fitted equally, learnt from its training split."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from qtod.corpora.annotation import Annotator
from qtod.corpora.corpus import Corpus, Row, name_of
from qtod.corpora.overlap import Query

_ROUNDS = 30
_PRIOR = 0.5  # of a win against an average row, so that a row seldom seen stays near the average


def learn_favour(corpus: Corpus) -> dict[str, float]:
    """Each name's strength in Luce's choice model, fitted as by Hunter (2004). An average row has 1."""
    choices = list(_choices(corpus)) if corpus.has("train") else []
    wins = Counter(chosen for chosen, _ in choices)
    strength = {name: 1.0 for _, tied in choices for name in tied}
    for _ in range(_ROUNDS):
        exposure = dict.fromkeys(strength, _PRIOR)
        for _, tied in choices:
            share = 1 / sum(strength[name] for name in tied)
            for name in tied:
                exposure[name] += share
        strength = {name: (wins[name] + _PRIOR) / exposure[name] for name in strength}
    return strength


def favourites_first(rows: Sequence[Row], favour: Mapping[str, float]) -> list[Row]:
    return sorted(rows, key=lambda row: (-favour.get(name_of(row), 1), name_of(row)))


def _choices(corpus: Corpus) -> Iterator[tuple[str, list[str]]]:
    """For each reply that offers a row unasked: its name, and the names of all that fitted as well."""
    annotator, database = Annotator(corpus), corpus.full_table if corpus.has("full_kb") else []
    for dialogue in corpus.split("train"):
        for turn in annotator.annotate(dialogue):
            query = Query.parse(turn.query)
            if turn.used and not query.names:
                fits = {name_of(row): query.fit(row) for row in database or dialogue.rows}
                chosen = name_of(turn.used[0])
                tied = [name for name, fit in fits.items() if fit == fits.get(chosen)]
                if len(tied) > 1:
                    yield chosen, tied
