"""The chapters of `arrayshim.special`. Their kernels get float32 or float64."""
