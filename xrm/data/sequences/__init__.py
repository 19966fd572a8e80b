"""Users' files, frames and lists as sequences of timed events."""
