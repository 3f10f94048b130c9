"""Every feature through every interface, beside the peers: the tables of docs/benchmarks.md.

scripts/isolated python benchmarks/speed.py [api] [newcomers] [smile] [node] [commands]
"""

import os
import sys

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cv2
from people import newcomers
from reading import smile
from speed_api import api
from speed_commands import commands
from speed_node import node

if __name__ == "__main__":
    cv2.setNumThreads(1)
    parts = {part.__name__: part for part in (api, newcomers, smile, node, commands)}
    for part in sys.argv[1:] or parts:
        parts[part]()
