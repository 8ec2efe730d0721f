"""Writing results: tables in several formats, and files that appear whole or not at all."""
