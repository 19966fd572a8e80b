"""Other tools' results, a file for each format."""
