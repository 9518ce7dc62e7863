"""The chapters of `arrayshim.extra`."""
