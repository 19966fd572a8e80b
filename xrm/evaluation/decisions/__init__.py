"""Decision lists on data: applying a list, scoring a list, and checking a list's stated decisions."""
