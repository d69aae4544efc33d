"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from graphssl._utils.errors import InputError


class MissingExtra(InputError, ImportError):
    """A feature needs a package that is not installed."""


@contextmanager
def needs(extra: str, what: str) -> Iterator[None]:
    """Put this around the imports of an extra's packages."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"{what} needs {(error.name or '').partition('.')[0]}, which comes with the extra "
            f"{extra!r}: in a clone of graphssl, pip install '.[{extra}]'."
        ) from None
