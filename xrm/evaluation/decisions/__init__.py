"""Decision lists on data: applying a list, scoring a list, and checking what a list says that it decides."""
