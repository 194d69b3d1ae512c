"""From patterns to weights by a rule; unlearning; capacity."""
