"""Questions that git answers from a clone's files, joined to the PRs of the index."""
