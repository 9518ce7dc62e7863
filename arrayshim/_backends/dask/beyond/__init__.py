"""The graphs in pickled Dask arrays of format 2 name this package."""
