"""From an energy polynomial or a puzzle to weights, and back."""
