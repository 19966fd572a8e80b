"""Work on finished results: comparing, merging, filtering, applying and reporting."""
