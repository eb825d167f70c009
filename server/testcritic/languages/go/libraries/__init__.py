"""One table for each assertion library. `ir/library.py` says what a table holds, and the reader applies them."""
