"""A pack from someone's own labelled memes: one more stage, on top of the default pack."""
