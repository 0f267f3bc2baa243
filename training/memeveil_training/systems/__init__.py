"""Three published meme classifiers, and the one trainer for them."""
