"""The document: declarations as objects, queries and rules as column tables."""
