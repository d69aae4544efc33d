"""The command `graphssl`.

arguments  what can be typed; it imports nothing slow, so that --help is quick
flags      those that several commands share
defaults   the library's defaults, from its signatures
options    the plugins' options, from text
loading    from the arguments to a graph and its labels
attributes the nodes' own columns, for the output
summary    how each file was read
solving    the keywords with which a rule is run
output     standard output
delivery   where rows and pictures go
commands   one function a command
questions  those of rank, evaluate, suggest and explain
"""

import gc
import os
import sys
import warnings
from collections.abc import Sequence

from graphssl._utils.errors import InputError, SolverError
from graphssl.cli.arguments import parse


def run() -> int:
    """The program. It is short-lived, so searching for garbage would only cost time."""
    gc.set_threshold(10**6)
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # which NumPy can then reuse
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    arguments = parse(list(sys.argv[1:] if argv is None else argv))
    try:
        from graphssl.cli import commands, options

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            arguments.options = options.typed(arguments)
            return getattr(commands, arguments.command)(arguments) or 0
    except (InputError, SolverError) as error:
        say(f"error: {error}")
    except MemoryError:
        say("error: the memory ran out.")
    except BrokenPipeError:
        pass  # as under `head`, which has all that it wants
    except OSError as error:
        say(f"error: {error}")
    except KeyboardInterrupt:
        return 130
    return 1


def say(message: str) -> None:
    print(f"graphssl: {message}", file=sys.stderr)
