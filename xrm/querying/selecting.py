"""`xrm.xpath`. It stands apart so that importing xrm does not load an XPath parser."""

from typing import Any

from xrm.querying.trees import Subject, tree_of


def xpath(subject: Subject, expression: str, /, **variables: Any) -> Any:
    """Evaluate an XPath 3.1 on a document or a file. XRM is the default namespace, and figures are numbers.

    Args:
        subject: A document, or the path of a file of results. An XRM file is not validated first.
        expression: The XPath.
        **variables: The value of each `$name` in the expression.

    Returns:
        A list of lxml elements and plain values; or the value, where the expression can only give one.

    Raises:
        InputError: If the expression is an error in XPath 3.1, or the file cannot be read.
        InvalidDocument: If the file is not well-formed XRM.

    Example:
        >>> import xrm
        >>> xrm.xpath("examples/baskets.xrm", "count(//Frequent-Query[@count >= $least])", least=5)
        3
    """
    from xrm.querying.xpath import XPath

    path = XPath(expression)
    items = path.items(tree_of(subject), variables)
    if path.gives_one_value and len(items) == 1:
        return items[0]
    return items
