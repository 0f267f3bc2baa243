"""From image bytes to evidence. Knows nothing of browsers or people."""
