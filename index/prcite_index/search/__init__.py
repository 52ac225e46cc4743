"""Search by meaning and by keyword, fused."""
