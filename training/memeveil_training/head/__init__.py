"""The default pack's head: a sum of what the words and the picture show, and its thresholds."""
