"""A document against its data: verifying, recounting and explaining."""
