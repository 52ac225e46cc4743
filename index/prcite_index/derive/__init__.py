"""What follows from records alone: merging them, whether a PR landed, its links and its reviewers' stances."""
