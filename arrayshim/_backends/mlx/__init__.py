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

    def is_replaying(self) -> bool:
        from .support.tracing import is_inside_transform

        return is_inside_transform()


LIBRARY = MlxLibrary()
