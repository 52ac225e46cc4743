"""The Discord face: it carries questions in and embeds out."""
