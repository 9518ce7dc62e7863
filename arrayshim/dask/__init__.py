"""Dask. Its namespace is `arrayshim.dask.array`."""
