"""Git clones: their PRs, their commits and their tags, read with git itself."""
