"""XPath, XQuery and XSLT on documents. Unless allowed, a script reads nothing but its input."""
