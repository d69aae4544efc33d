"""The NumPy functions and methods that CuPy has, with the parameters that it gives them.

Whatever is not here is refused. Before adding a name, look up its parameters in CuPy's reference.
"""


def _by_name(groups):
    return {name: takes.split() for names, takes in groups.items() for name in names.split()}


# NumPy passes `device` on from `ones`, `full` and `eye`, so `like=` fails with those three.
CREATORS = _by_name(
    {
        "arange": "start stop step dtype",
        "array": "obj dtype copy order subok ndmin",
        "asarray asanyarray": "a dtype order copy",
        "ascontiguousarray asfortranarray": "a dtype",
        "empty ones zeros": "shape dtype order",
        "eye": "N M k dtype order",
        "full": "shape fill_value dtype order",
    }
)

FUNCTIONS = CREATORS | _by_name(
    {
        "all any amax amin max min nanmax nanmin ptp": "a axis out keepdims",
        "allclose isclose": "a b rtol atol equal_nan",
        "append": "arr values axis",
        "argmax argmin mean nansum prod sum": "a axis dtype out keepdims",
        "argpartition partition": "a kth axis",
        "argsort sort": "a axis kind",
        "argwhere flatnonzero ndim nonzero shape linalg.inv": "a",
        "around round": "a decimals out",
        "array_equal": "a1 a2 equal_nan",
        "array_split split": "ary indices_or_sections axis",
        "atleast_1d atleast_2d": "a",
        "average": "a axis weights returned keepdims",
        "bincount": "x weights minlength",
        "broadcast_to": "array shape",
        "clip": "a a_min a_max out",
        "column_stack hstack vstack": "tup",
        "concatenate stack": "tup axis out dtype casting",
        "copy ravel": "a order",
        "copyto": "dst src casting where",
        "count_nonzero expand_dims flip size squeeze": "a axis",
        "cumprod cumsum": "a axis dtype out",
        "delete": "arr indices axis",
        "diag": "v k",
        "diagonal": "a offset axis1 axis2",
        "diff": "a n axis prepend append",
        "dot outer": "a b out",
        "einsum": "subscripts a b c dtype optimize",
        "empty_like ones_like zeros_like": "a dtype order subok shape",
        "fill_diagonal": "a val wrap",
        "full_like": "a fill_value dtype order subok shape",
        "inner may_share_memory result_type shares_memory vdot linalg.solve": "a b",
        "isin": "element test_elements assume_unique invert",
        "ix_": "a b",
        "lexsort": "keys",
        "linalg.eigh linalg.eigvalsh": "a UPLO",
        "linalg.norm": "x ord axis keepdims",
        "linalg.qr": "a mode",
        "linalg.svd": "a full_matrices compute_uv",
        "median": "a axis out overwrite_input keepdims",
        "nan_to_num": "x copy nan posinf neginf",
        "pad": "array pad_width mode constant_values",
        "percentile quantile": "a q axis out overwrite_input method keepdims",
        "put_along_axis": "arr indices values axis",
        "repeat": "a repeats axis",
        "reshape": "a shape order",
        "roll": "a shift axis",
        "searchsorted": "a v side sorter",
        "setdiff1d": "ar1 ar2 assume_unique",
        "std var": "a axis dtype out ddof keepdims",
        "take": "a indices axis out",
        "take_along_axis": "a indices axis",
        "tile": "A reps",
        "trace": "a offset axis1 axis2 dtype out",
        "transpose": "a axes",
        "tril triu": "m k",
        "unique": "ar return_index return_inverse return_counts axis equal_nan",
        "where": "condition x y",
    }
)

METHODS = _by_name(
    {
        "all any max min ptp": "a axis out keepdims",
        "argmax argmin": "a axis out dtype keepdims",
        "argpartition partition": "a kth axis",
        "argsort sort": "a axis kind",
        "astype": "a dtype order copy",
        "clip": "a min max out",
        "copy flatten ravel tobytes": "a order",
        "cumprod cumsum": "a axis dtype out",
        "diagonal": "a offset axis1 axis2",
        "dot": "a b out",
        "fill": "a value",
        "item nonzero tolist": "a",
        "mean prod sum": "a axis dtype out keepdims",
        "repeat": "a repeats axis",
        "reshape transpose": "a first second third order",
        "round": "a decimals out",
        "searchsorted": "a v side sorter",
        "squeeze": "a axis",
        "std var": "a axis dtype out ddof keepdims",
        "swapaxes": "a axis1 axis2",
        "take": "a indices axis out",
        "trace": "a offset axis1 axis2 dtype out",
        "view": "a dtype",
    }
)

MISSING_UFUNCS = {"isnat", "matvec", "spacing", "vecdot", "vecmat"}
UFUNC_KEYWORDS = {"axis", "casting", "dtype", "keepdims", "out"}
UFUNC_METHODS = {
    "accumulate": {"add", "multiply"},
    "at": {"add", "maximum", "minimum"},
    "reduce": {"add", "multiply"},
    "reduceat": {"add"},
}
