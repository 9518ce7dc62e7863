"""The opt-in layers over a namespace. Each is written once, from the definitions."""
