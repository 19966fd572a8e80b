"""XRM as XML: the one safe parser, the reader and the validating writer.

Start with `reader` or `writer`. Both take rows in the plain `spelling` the short way, and leave all else to libxml2.
"""
