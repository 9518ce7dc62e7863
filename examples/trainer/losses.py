"""From integer labels to a loss."""

from arrayshim import Array, array_namespace, device, wrap


def one_hot(labels: Array, classes: int, *, axis: int = -1) -> Array:
    """Rows of float32 with a 1 at each label. A label that is negative or too large gets none."""
    labels = wrap(labels)
    xp = array_namespace(labels)
    is_label = labels[..., None] == xp.arange(classes, device=device(labels))
    return xp.moveaxis(xp.astype(is_label, xp.float32), -1, axis)


def cross_entropy(logits: Array, labels: Array) -> Array:
    """The loss of each sample."""
    logits = wrap(logits)
    xp = array_namespace(logits)
    shifted = logits - xp.max(logits, axis=-1, keepdims=True)
    surprise = xp.log(xp.sum(xp.exp(shifted), axis=-1, keepdims=True)) - shifted
    return xp.sum(one_hot(labels, logits.shape[-1]) * surprise, axis=-1)
