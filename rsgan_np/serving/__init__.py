"""Using a trained model: saved files, run folders and newcomers."""
