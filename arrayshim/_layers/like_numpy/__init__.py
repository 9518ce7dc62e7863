"""`like_numpy=True`: what code written for NumPy assumes against the standard."""
