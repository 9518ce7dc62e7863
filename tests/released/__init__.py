"""What the last release offered its users, as `record.py` wrote it down. None of it may move."""
