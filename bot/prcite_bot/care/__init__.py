"""Looking after a data folder: backing it up, restoring it, and finding what is wrong."""
