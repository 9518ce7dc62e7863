"""A small training library, written once for every array library.

Its functions take native or wrapped arrays and return wrapped ones, so that operators and
indexing mean the same everywhere. Nothing in it asks which library it is running on.
"""
