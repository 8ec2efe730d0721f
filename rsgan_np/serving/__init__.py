"""What a trained model can tell: lists with their reasons, and lists for newcomers."""
