"""Records and their parts. No I/O."""
