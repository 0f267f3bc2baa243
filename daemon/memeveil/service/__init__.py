"""The one way to a verdict, for the socket and `scan` alike."""
