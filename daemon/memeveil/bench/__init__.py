"""Times the real daemon beside the plain stack."""
