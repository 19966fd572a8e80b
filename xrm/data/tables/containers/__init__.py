"""The kinds of file that hold data, a module for each. `xrm.data.tables.opening` lists them.

A module's `read(name, content, options)` gives the file's sheet, or None if the file is of another kind.
"""
