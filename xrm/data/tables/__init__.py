"""Files, frames and databases as tables of text."""
