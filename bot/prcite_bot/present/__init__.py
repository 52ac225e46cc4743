"""From a question and the index to an answer. Answers are assembled from evidence, never generated."""
