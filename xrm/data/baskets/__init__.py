"""Tables as baskets of items."""
