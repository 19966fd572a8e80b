"""Rules, dependencies and constraints as SQL that users run on their own tables, to find the rows that break them."""
