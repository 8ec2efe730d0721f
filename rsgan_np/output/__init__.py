"""Writing results: rows as a table, CSV or JSON, and files that appear whole or not at all."""
