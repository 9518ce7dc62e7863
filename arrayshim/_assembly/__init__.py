"""From the definitions and a backend's declarations to a namespace, once, at import."""
