"""Coding assistants, over the Model Context Protocol."""
