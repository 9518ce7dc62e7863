"""`like_numpy=True`: 64-bit default dtypes, and views that share what is written."""
