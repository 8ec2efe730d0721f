"""Real training, recorded into one page: recording.py gathers it, and page.js shows it."""
