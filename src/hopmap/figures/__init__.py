"""Drawing.

`views.draw` reads the `options` and calls a view, which `options.VIEWS` names. A view either
builds a `drawing`, which `graphviz`, `svg` and `tikz` write, or paints a Matplotlib `chart`.
Both take their text from `wording`, and their title, legend and notes from `figure`.
"""
