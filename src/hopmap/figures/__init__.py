"""Drawing.

`draw` reads the `options` and calls one of the `views`. A view either builds a drawing, which
`render` lays out and writes, or paints a Matplotlib `chart`. What views share stands here: their
`wording`, the `figure` that they return, its `frame`, and what they know of `states`. The maps also
share a `state_graph` and its `graph_caption`.
"""
