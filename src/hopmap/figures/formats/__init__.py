"""A drawing written out as SVG, PDF, PNG, DOT or TikZ."""
