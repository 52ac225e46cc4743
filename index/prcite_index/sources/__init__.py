"""Files in, records out. No database and no model."""
