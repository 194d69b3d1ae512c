"""MAXNET: units that inhibit each other until one is left."""
