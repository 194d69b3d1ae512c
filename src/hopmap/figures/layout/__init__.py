"""Where the nodes, edges and labels of a graph go. Nothing here knows about networks."""
