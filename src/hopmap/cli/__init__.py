"""The commands: arguments in, a library call, output out."""
