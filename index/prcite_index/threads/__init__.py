"""Reading one PR's thread: who stands where, what is left, and which words to quote. No English."""
