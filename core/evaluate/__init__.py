"""What runs the methods, or scores their results."""
