"""Users' files and frames, as tables and as baskets."""
