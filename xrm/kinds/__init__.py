"""The kinds of result, such as itemsets and episodes, a file for each."""
