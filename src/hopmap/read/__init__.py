"""Everything that users type, paste or save, read into exact values."""
