"""A backend for that library, which declares only what has no portable default."""

from arrayshim._core.libraries import Library


class ToyLibrary(Library):
    name = "toy"
    title = "Toy"
    module = own_namespace = f"{__name__}.library"
    array_types = ("Toy",)
    our_namespace = f"{__name__}.public"
    oldest_version = "1.0"


LIBRARY = ToyLibrary()
