"""From wanted states, or an energy polynomial, to weights."""
