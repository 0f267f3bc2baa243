"""The language branch: a downloadable text encoder, and a low-rank adapter trained here."""
