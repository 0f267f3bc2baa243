"""All that is kept on disk, with its format version."""
