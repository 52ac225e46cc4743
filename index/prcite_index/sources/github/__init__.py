"""Live sync from GitHub's GraphQL API, as one more source into the same merge."""
