"""`memeveil evaluate`: scores a pack on the corpus and writes a report."""
