"""Catch a plugin that should fail, and run the code in the message."""

import re
from typing import Any, NamedTuple

import pytest


class Replayed(NamedTuple):
    message: str
    G: Any
    labels: dict


def replayed_failure(check, plugin, name, **options):
    """The plugin must fail this property, and the printed code must raise the same error again."""
    title = f"'{plugin.__name__}' fails the property '{name}': "
    with pytest.raises(AssertionError, match=title) as caught:
        check(plugin, **options)
    message = str(caught.value)
    explanation, code = message.split("To see it again:")
    error = caught.value.__cause__
    cause = str(error) if error else explanation.split(title)[1].splitlines()[0]
    scope = {plugin.__name__: plugin}
    with pytest.raises(Exception, match=re.escape(cause)):
        exec(code, scope)
    return Replayed(message, scope["G"], scope["labels"])
