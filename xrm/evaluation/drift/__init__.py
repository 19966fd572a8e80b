"""Whether new data differs from the data that some rules were mined on, by more than chance.

job        the job `drift`, and its messages
chances    the corrected test
candidates how the risk is shared among all possible rules
listed     the test of the results that the document lists
newcomers  the test of the results that only the new data gives
"""
