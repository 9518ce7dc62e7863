"""The definitions of `arrayshim.random`."""
