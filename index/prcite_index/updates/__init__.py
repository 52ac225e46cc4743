"""Writing to the index: dumps, clones, syncs, vectors, and forgetting."""
