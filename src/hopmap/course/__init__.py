"""Problem files, papers, variants and marks."""
