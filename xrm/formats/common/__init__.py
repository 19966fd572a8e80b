"""What the formats' readers and writers share."""
