"""CPU time, delay and memory of a frame, the node and the commands."""
