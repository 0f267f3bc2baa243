"""Real browsers on a virtual screen, and the sites that they visit."""
