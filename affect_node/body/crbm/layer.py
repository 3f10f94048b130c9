"""One layer of hidden units: the part from which every model of the family is built.

Without history or labels it is the RBM (section 3.1). History makes it the CRBM (3.2), one task
the D-CRBM (3.3) and several tasks the MT-CRBM (3.4).
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


def _small(*shape: int) -> nn.Parameter:
    return nn.Parameter(0.01 * torch.randn(*shape))


class Layer(nn.Module):
    """Tensors are (..., units). `labels` holds each task's one-hot vector, end to end.

    A task whose label is unknown has all its units off, which removes it from the energy.
    """

    def __init__(
        self,
        visible: int,
        hidden: int,
        history: int = 0,
        classes: Sequence[int] = (),
        binary: bool = False,
    ) -> None:
        super().__init__()
        self.classes, self.binary = list(classes), binary
        self.visible_bias = nn.Parameter(torch.zeros(visible))  # a
        self.hidden_bias = nn.Parameter(torch.zeros(hidden))  # b
        self.label_bias = nn.Parameter(torch.zeros(sum(classes)))  # s
        self.weights = _small(visible, hidden)  # W
        self.label_weights = _small(sum(classes), hidden)  # U
        self.history_to_visible = nn.Parameter(torch.zeros(history, visible))  # A
        self.history_to_hidden = _small(history, hidden)  # B, or C in a fusion layer

    def drive(self, visible: Tensor, history: Tensor) -> Tensor:
        """The hidden units' input from below: d + vW in equation 5."""
        return self.hidden_bias + visible @ self.weights + history @ self.history_to_hidden

    def hidden_mean(self, visible: Tensor, history: Tensor, labels: Tensor) -> Tensor:
        """p(h = 1 | v, history, y), equation 11."""
        return torch.sigmoid(self.drive(visible, history) + labels @ self.label_weights)

    def visible_mean(self, hidden: Tensor, history: Tensor) -> Tensor:
        """E[v | h, history], equations 2 and 5."""
        total = self._dynamic_bias(history) + hidden @ self.weights.T
        return torch.sigmoid(total) if self.binary else total

    def label_logits(self, hidden: Tensor) -> Tensor:
        """Each task's softmax of these is p(y | h), equation 11."""
        return self.label_bias + hidden @ self.label_weights.T

    def label_evidence(self, drive: Tensor) -> Tensor:
        """Minus the free energy with each label on in turn, up to a term that they share.

        Each task's softmax of these is exactly p(y | v, history) with the other tasks' labels
        unknown. The paper's bottom-up pass approximates it by ignoring what y does to h.
        """
        # softplus(drive + U) - softplus(drive), with one logarithm and no exponential a frame.
        gain = (1 + drive.sigmoid().unsqueeze(-2) * (self.label_weights.exp() - 1)).log()
        return self.label_bias + gain.sum(dim=-1)

    def energy(self, visible: Tensor, hidden: Tensor, history: Tensor, labels: Tensor) -> Tensor:
        """Equation 12, of which 3, 6 and 9 are special cases."""
        bias = self._dynamic_bias(history)
        own = -(bias * visible) if self.binary else (visible - bias).square() / 2
        drive = self.drive(visible, history) + labels @ self.label_weights
        return own.sum(dim=-1) - (drive * hidden).sum(dim=-1) - labels @ self.label_bias

    def _dynamic_bias(self, history: Tensor) -> Tensor:
        return self.visible_bias + history @ self.history_to_visible
