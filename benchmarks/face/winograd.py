"""The CPU time of a training pass with Winograd's convolution, and with torch's own."""

import time
from unittest.mock import patch

import torch

from affect_node.face.config import SHIPPED_MODEL
from affect_node.face.export import load_network
from affect_node.face.winograd import Convolution3x3


def milliseconds_a_face(network, faces):
    began = time.process_time()
    sum(logits.square().mean() for logits in network(faces).values()).backward()
    return 1000 * (time.process_time() - began) / len(faces)


if __name__ == "__main__":
    torch.set_num_threads(1)
    network, faces = load_network(SHIPPED_MODEL).train(), torch.randint(256, (192, 48, 48))
    ours, plain = [], []
    for _ in range(3):
        ours.append(milliseconds_a_face(network, faces))
        with patch.object(Convolution3x3, "forward", torch.nn.Conv2d.forward):
            plain.append(milliseconds_a_face(network, faces))
    print(f"Winograd {min(ours):.1f} ms a face, torch's own {min(plain):.1f}")
