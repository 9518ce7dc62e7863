"""What `backend` is built on."""
