"""Work on finished results: comparing, merging, filtering, editing and applying."""
