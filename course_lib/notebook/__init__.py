"""What the course adds to IPython: strict magics, notices and source display."""
