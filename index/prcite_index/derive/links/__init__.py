"""Links between PRs: what one record states of other PRs, and which PRs of a catalog those statements tie together."""
