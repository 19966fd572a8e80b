"""What CI runners and terminals obey in a log, written apart from xrm's own escaping."""

import re
import unicodedata


def obeyed_lines(log):
    """List the lines that GitHub, Azure, TeamCity, GitLab or a terminal would not merely show."""
    return [line for line in re.split("[\r\n]", log) if _is_obeyed(line)]


def _is_obeyed(line):
    has_marker = any(marker in line.lower() for marker in ("##[", "##vso[", "##teamcity["))
    has_control = any(unicodedata.category(character) == "Cc" for character in line.replace("\t", ""))
    return line.lstrip().startswith("::") or has_marker or has_control
