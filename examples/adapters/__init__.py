"""The backend layers of two real libraries, written once for every backend."""
