"""MLX."""

from ..._core.libraries import PACKAGE, Library


class MlxLibrary(Library):
    name = "mlx"
    title = "MLX"
    module = "mlx.core"
    array_types = ("array",)
    own_namespace = "mlx.core"
    our_namespace = f"{PACKAGE}.mlx"
    oldest_version = "0.32.5"
    exports_recorded_arrays = True


LIBRARY = MlxLibrary()
