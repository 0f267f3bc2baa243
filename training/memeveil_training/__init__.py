"""Data sets, features, fitting, evaluation and export: everything that makes a pack."""
