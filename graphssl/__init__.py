"""Give it a graph, or points, and a few labels, and it labels the rest."""

import lazy_loader

__getattr__, _, _names = lazy_loader.attach_stub(__name__, __file__)
# These need extras, so `import *` and `help` must not touch them.
__all__ = [name for name in _names if name not in ("distributed", "plot", "sklearn", "testing")]


def __dir__():
    return __all__
