"""From wanted states to weights, by inequalities."""
