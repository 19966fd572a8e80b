"""The apriori and adaptive plugins: itemsets and association rules from baskets."""
