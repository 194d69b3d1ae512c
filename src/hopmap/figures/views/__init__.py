"""What there is to draw. `options.VIEWS` names the function of each view."""
