"""Reading the index: fields, expressions, their syntax and their execution, links and releases."""
