"""Makes all that is uploaded for a release."""
