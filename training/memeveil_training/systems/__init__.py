"""The classifiers that fuse picture and caption."""
