"""Ridge-penalised multinomial logistic regression, as a correction to given logits."""

import numpy as np

_STEPS = 50


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def fit_correction(
    inputs: np.ndarray,
    logits: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    ridge: float,
    free: np.ndarray | bool = True,
) -> np.ndarray:
    """The (d, 8) matrix for which softmax(logits + inputs @ matrix) is nearest to the targets.
    Only its `free` columns are other than zero.

    The cross-entropy's Hessian never exceeds half the inputs' Gram matrix, so that one inverse
    serves every Newton step (Böhning's bound), and there is no step size to choose.
    """
    weighted = inputs.T * weights
    inverse = np.linalg.inv(weighted @ inputs / 2 + ridge * np.eye(inputs.shape[1]))
    matrix = ahead = np.zeros((inputs.shape[1], logits.shape[1]))
    for step in range(_STEPS):
        descent = weighted @ (targets - softmax(logits + inputs @ ahead)) - ridge * ahead
        matrix, before = ahead + free * (inverse @ descent), matrix
        ahead = matrix + step / (step + 3) * (matrix - before)  # Nesterov's momentum
    return matrix
