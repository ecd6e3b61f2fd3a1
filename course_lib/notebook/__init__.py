"""What the course adds to IPython: strict magics and shell commands, and notices."""
