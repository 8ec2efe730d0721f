"""What every model shares: the `Recommender`, and how settings are declared."""
