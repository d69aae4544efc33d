"""The trained weights, which ship beside this file."""

from functools import cache
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np

from graphssl import Array, PluginError
from graphssl_plugins.propagation.auto.network.task import Weights

SHIPPED = Path(__file__).with_name("weights.npz")


class Trained:
    """A file that `training/` wrote, with a network's matrices for each kind of task."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with ZipFile(path) as archive:
                # Reading a member whole tests its checksum, before NumPy parses any of it.
                self._matrices = {
                    Path(name).stem: np.lib.format.read_array(BytesIO(archive.read(name)))
                    for name in archive.namelist()
                }
        except (OSError, ValueError, EOFError, RuntimeError, BadZipFile) as error:
            raise self._unusable(str(error)) from None

    def network(self, kind: str, like: Array) -> Weights:
        """The matrices for one kind of task, in the same kind of memory as `like`."""

        @cache
        def weights(name: str, rows: int, columns: int, gain: float = 1.0) -> Array:
            matrix = self._matrices.get(f"{kind}.{name}")
            if matrix is None or matrix.shape != (rows, columns):
                raise self._unusable(f"it has no {rows} x {columns} matrix {name!r}")
            return np.asarray(matrix, np.float32, like=like)

        return weights

    def _unusable(self, cause: str) -> PluginError:
        return PluginError(
            f"The default rule's weights, {self._path}, are missing or damaged ({cause}). "
            "Reinstall graphssl-nx."
        )


@cache
def shipped() -> Trained:
    return Trained(SHIPPED)
