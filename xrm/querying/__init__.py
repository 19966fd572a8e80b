"""XPath, XQuery and XSLT on documents. Unless allowed, a script reads nothing but its input.

An XPath is parsed once (`syntax`), and `xpath` gives it to the first engine that can run it:

1. libxml2, if the expression means the same in XPath 1.0 and takes linear time there (`downlevel`, `by_libxml2`);
2. Saxon, if Saxon is installed and can start (`inference`, `casting`, `by_saxon`);
3. libxml2 after all, if only the time spoke against libxml2;
4. elementpath, which runs everything, slowly (`by_elementpath`).

XQuery and XSLT start in `scripts`.
"""
