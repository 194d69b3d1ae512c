"""From a class's answers to the mark book and feedback."""
