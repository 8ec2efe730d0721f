"""Using a trained model: saved files, run folders, newcomers and output formats."""
