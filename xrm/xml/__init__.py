"""XRM as XML: the one safe parser, the reader and the validating writer."""
