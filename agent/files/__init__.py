"""Reports in files: reading rows and their labels, and writing the store out."""
