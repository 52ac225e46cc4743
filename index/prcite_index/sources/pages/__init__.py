"""GitHub's pull request page, as text, Markdown or HTML."""
