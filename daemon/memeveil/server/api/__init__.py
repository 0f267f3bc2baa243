"""The HTTP API. routes.py lists every call, with who may make it."""
