"""Call a NumPy function or method as CuPy would: check the arguments, and lay out the result."""

from operator import attrgetter

import numpy as np

from tests.fake_cupy.array import ndarray, operand, unwrapped, wrapped
from tests.fake_cupy.signatures import CREATORS, FUNCTIONS, METHODS

# These take arrays from the host as well, and upload them.
UPLOADERS = {*CREATORS, "append", "diff", "einsum", "ix_", "take"} - {"full"}
# These parameters take a shape, axes or the like, so a list or tuple of Python numbers will do.
SEQUENCES = {"axes", "axis", "first", "indices_or_sections", "pad_width", "q", "reps", "shape"}
# These answer with a Python value. The rest answer with arrays, even for one number.
PLAIN = {"item", "tobytes", "tolist", "ndim", "shape", "size", "result_type"}
PLAIN |= {"may_share_memory", "shares_memory"}
# These give a view, or choose their layout. The rest give a row-major array, whatever they get.
OWN_LAYOUT = {*CREATORS, "astype", "copy", "empty_like", "full_like", "ones_like", "zeros_like"}
OWN_LAYOUT |= {"array_split", "atleast_1d", "atleast_2d", "broadcast_to", "diagonal", "flip"}
OWN_LAYOUT |= {"expand_dims", "nonzero", "reshape", "split", "squeeze", "swapaxes", "transpose"}
OWN_LAYOUT |= {"view"}


def call_function(name, /, *args, **kwargs):
    if name not in FUNCTIONS:
        raise TypeError(f"CuPy has no {name}, or signatures.py does not list it")
    return _call(name, attrgetter(name)(np), FUNCTIONS[name], args, kwargs)


def call_method(name, /, *args, **kwargs):
    method = np.ptp if name == "ptp" else getattr(np.ndarray, name)
    return _call(name, method, METHODS[name], args, kwargs)


def _call(name, function, parameters, args, kwargs):
    given = _check_arguments(name, parameters, args, kwargs)
    options = {key: unwrapped(value) for key, value in kwargs.items()}
    if name in ("argsort", "sort") and "kind" not in given:
        options["kind"] = "stable"  # CuPy's only sort
    with np.errstate(all="ignore"):
        result = function(*unwrapped(args), **options)
    if name in PLAIN:
        return result
    if name in ("empty", "empty_like") and result.dtype.kind == "f":
        result.fill(np.nan)  # so that reading it before writing it shows
    for argument in given.values():
        if isinstance(argument, ndarray) and result is argument.memory:
            return argument
    if name in CREATORS and args and not isinstance(args[0], ndarray):
        result = result.copy("K")  # an upload shares no memory with the host
    return wrapped(result, None if name in OWN_LAYOUT else "C")


def _check_arguments(name, parameters, args, kwargs):
    """Return the arguments by name."""
    if len(args) > len(parameters):
        raise TypeError(f"CuPy's {name} takes only {', '.join(parameters)}")
    if unknown := kwargs.keys() - set(parameters):
        raise TypeError(f"CuPy's {name} has no parameter {unknown.pop()}")
    given = dict(zip(parameters, args, strict=False)) | kwargs
    if given.get("kind") not in (None, "stable"):
        raise TypeError(f"CuPy has no sort of the kind {given['kind']}")
    if name in CREATORS and "shape" in given:
        _check_shape(given["shape"])
    if name in UPLOADERS:
        return given
    if name != "full" and parameters[0] != "tup" and not isinstance(args[0], ndarray):
        raise TypeError(f"CuPy's {name} needs a CuPy array first")
    for parameter, value in given.items():
        if parameter == "shape":
            _check_shape(value)
        elif parameter == "tup":
            for array in value:
                operand(array)
        elif isinstance(value, np.ndarray | list | tuple | range) and parameter not in SEQUENCES:
            raise TypeError(f"CuPy's {name} cannot take {parameter} from the host")
    return given


def _check_shape(shape):
    if any(isinstance(size, ndarray) for size in (shape if isinstance(shape, tuple) else [shape])):
        raise TypeError("A shape is made of Python integers, not of 0-d arrays")
