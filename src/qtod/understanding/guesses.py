"""Asked for a fact that the table lacks, the model sometimes picks any column, and is unsure when it does."""

from dataclasses import replace

from qtod.request import Head, Request
from qtod.text import FILLER, tokens
from qtod.understanding import cues
from qtod.understanding.context import Context


def without_guessed_column(request: Request, context: Context) -> Request:
    """A question about a row, with the user's own words in place of a column that nothing in them suggests."""
    if request.head != Head.CELLS or not request.picks_rows or len(request.targets) > 1:
        return request
    columns = context.reader.columns.all(request.targets[0])
    repeated = context.state.request and context.state.request.targets == request.targets
    if not columns or repeated or any(link.column in columns for link in context.links):
        return request
    known = FILLER.union(tokens(str(request)))
    asked = [word for word in tokens(context.message) if word.isalpha() and word not in known and not cues.places(word)]
    return replace(request, targets=(" ".join(asked[-3:]),)) if asked else request
