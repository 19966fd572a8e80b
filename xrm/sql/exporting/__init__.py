"""Rules, dependencies and constraints as SQL that users run on their own tables, to find the offending rows."""
