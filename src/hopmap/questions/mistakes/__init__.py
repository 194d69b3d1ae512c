"""Named mistakes. A mistake is a changed problem, whose value is the wrong answer."""
