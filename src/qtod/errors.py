"""Errors that name a cause the user can act on. The command line prints them as one line."""


class QtodError(Exception):
    """The base of every error that qtod raises on purpose."""


class TableError(QtodError):
    """A table cannot be read."""


class SettingsError(QtodError):
    """A settings file is wrong."""


class ModelError(QtodError):
    """A model cannot be fetched, converted, loaded or reached."""


class MessageError(QtodError):
    """A message is empty or too long."""


class QueryError(QtodError):
    """A query is outside the grammar."""


class RetrieverError(QtodError):
    """A search cluster cannot be reached, or refuses a request."""


class CacheError(QtodError):
    """The cache folder cannot be written."""


class CorpusError(QtodError):
    """A corpus or a file of dialogues cannot be fetched or read."""


def how_to_install(extra: str) -> str:
    """qtod is installed from its source, so an extra cannot be asked for by the package's name."""
    return f'in a clone of qtod, run: pip install ".[{extra}]"'
