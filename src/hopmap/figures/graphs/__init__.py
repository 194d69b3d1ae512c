"""The views that are graphs: map, reach, cube, barriers and network."""
