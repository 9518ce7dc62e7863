"""ndonnx."""

from ..._core.libraries import PACKAGE, Library


class NdonnxLibrary(Library):
    name = "ndonnx"
    title = "ndonnx"
    module = "ndonnx"
    array_types = ("Array",)
    own_namespace = "ndonnx"
    our_namespace = f"{PACKAGE}.ndonnx"
    oldest_version = "0.23"
    exports_arrays = False  # and NumPy would take one for an object
    helper_packages = ("onnx", "spox")


LIBRARY = NdonnxLibrary()
