"""Sums of products, in Einstein's notation."""

from __future__ import annotations

import math
import string

from ..._core.shapes import differ
from ..._core.types import Native
from ..definition import define, kernel
from ..extras_chapter import ExtrasChapter

Labels = tuple[str, ...]
Term = tuple[Native, Labels]
Sizes = dict[str, int | None]
_LIKELY_SIZE = 1024  # of an axis that is not known, when the order of the products is chosen


def _labels(text: str, spare: int | None, ndim: int) -> Labels:
    """One for each axis. Those of an ellipsis are numbers, counted from its end."""
    before, dots, after = text.partition("...")
    if wrong := [letter for letter in before + after if letter not in string.ascii_letters]:
        raise ValueError(
            f"The subscripts {text!r} may hold letters and one ellipsis, but not {wrong[0]!r}."
        )
    count = ndim - len(before) - len(after) if spare is None else spare
    if count < 0 or (count and not dots):
        subject = "an array" if spare is None else "a result"
        raise ValueError(f"The subscripts {text!r} do not fit {subject} of {ndim} dimension(s).")
    return (*before, *[str(axis) for axis in range(-count, 0)], *after)


def parse(subscripts: str, ndims: list[int]) -> tuple[list[Labels], Labels]:
    """The labels of each operand, and of the result."""
    left, arrow, right = subscripts.replace(" ", "").partition("->")
    if len(texts := left.split(",")) != len(ndims):
        raise ValueError(f"The subscripts name {len(texts)} array(s), but it got {len(ndims)}.")
    inputs = [_labels(text, None, ndim) for text, ndim in zip(texts, ndims, strict=True)]
    everywhere = [label for labels in inputs for label in labels]
    spare = len({label for label in everywhere if not label.isalpha()})
    if not arrow:
        right = "..." + "".join(
            sorted([a for a in everywhere if a.isalpha() and everywhere.count(a) == 1])
        )
    output = _labels(right, spare, spare + len(right.replace("...", "")))
    if wrong := [label for label in output if label not in everywhere or output.count(label) > 1]:
        raise ValueError(
            f"The result's subscript {wrong[0]!r} must occur once there, and in an operand."
        )
    return inputs, output


def _sizes(inputs: list[Labels], shapes: list[tuple[int | None, ...]]) -> Sizes:
    """An axis of size 1 broadcasts against those of other operands."""
    sizes: Sizes = {}
    for labels, shape in zip(inputs, shapes, strict=True):
        for label, size in zip(labels, shape, strict=True):
            seen = sizes.get(label, 1)
            if differ(size, shape[labels.index(label)]) or (
                differ(size, seen) and 1 not in (size, seen)
            ):
                shown = label if label.isalpha() else "..."
                raise ValueError(f"The axes named {shown!r} have sizes that do not fit together.")
            sizes[label] = size if seen == 1 or (seen is None and size != 1) else seen
    return sizes


def _wanted(labels: Labels, others: list[Labels]) -> Labels:
    return tuple([a for a in dict.fromkeys(labels) if [1 for other in others if a in other]])


class Einsum(ExtrasChapter, name="extra"):
    @define(("arrays",), accepts="all", result="same")
    def einsum(self, subscripts: str, /, *arrays: Native) -> Native:
        """Sums of products of the arrays, whose axes the subscripts name, as in "ij,jk->ik".

        An axis that the result lacks is summed over. Without "->", the result has those that occur
        once, in alphabetical order. An ellipsis stands for the other axes, and sizes of 1
        broadcast.
        """
        if not isinstance(subscripts, str):
            raise TypeError(f"The subscripts must be a string, not {type(subscripts).__name__}.")
        operands = self.promote(*[self.array(x) for x in arrays])
        inputs, output = parse(subscripts, [x.ndim for x in operands])
        sizes, dtype = _sizes(inputs, [self.shape(x) for x in operands]), operands[0].dtype
        self.backend.require_room(tuple([sizes[a] or 1 for a in output]), dtype)
        if dtype == self.xp.bool:  # counts that are not negative, and so never add up to 0
            operands = [self.cast(x, self.xp.float32) for x in operands]
        result = self.in_full_precision(
            lambda *xs: self._einsum(tuple(inputs), output, *xs), operands
        )
        return self.cast(result, dtype)

    @kernel
    def _einsum(self, inputs: tuple[Labels, ...], output: Labels, *arrays: Native) -> Native:
        """Two at a time, each time the pair whose product is smallest."""
        sizes = _sizes(list(inputs), [self.shape(x) for x in arrays])
        terms = [self.distinct(x, labels, sizes) for x, labels in zip(arrays, inputs, strict=True)]

        def needed(*leaving: int) -> Labels:
            others = [term[1] for place, term in enumerate(terms) if place not in leaving]
            return _wanted(
                tuple([a for place in leaving for a in terms[place][1]]), [*others, output]
            )

        def cost(pair: tuple[int, int]) -> int:
            lengths = [sizes[label] for label in needed(*pair)]
            return math.prod([n if type(n) is int else _LIKELY_SIZE for n in lengths])

        terms = [self.summed(term, needed(place)) for place, term in enumerate(terms)]
        while len(terms) > 1:
            pairs = [(i, j) for j in range(len(terms)) for i in range(j)]
            costs = [cost(pair) for pair in pairs] if pairs[1:] else [0]
            i, j = pairs[costs.index(min(costs))]
            product = self._contract(terms[i], terms[j], needed(i, j))
            terms = [*[term for place, term in enumerate(terms) if place not in (i, j)], product]
        return self.arranged(terms[0], output)

    def distinct(self, x: Native, labels: Labels, sizes: Sizes) -> Term:
        """The diagonal for each label that is repeated, and no axis that only broadcasts."""
        xp = self.xp
        while repeated := [label for label in labels if labels.count(label) > 1]:
            pair = [axis for axis, label in enumerate(labels) if label == repeated[0]][:2]
            x = xp.linalg.diagonal(xp.moveaxis(x, tuple(pair), (-2, -1)))
            labels = (
                *[label for axis, label in enumerate(labels) if axis not in pair],
                repeated[0],
            )
        ones = [axis for axis, a in enumerate(labels) if self.shape(x)[axis] == 1 and sizes[a] != 1]
        kept = tuple([label for axis, label in enumerate(labels) if axis not in ones])
        return xp.squeeze(x, axis=tuple(ones)) if ones else x, kept

    def summed(self, term: Term, kept: Labels) -> Term:
        x, labels = term
        axes = tuple([axis for axis, label in enumerate(labels) if label not in kept])
        return (self.xp.sum(x, axis=axes, dtype=x.dtype), kept) if axes else term

    def arranged(self, term: Term, order: Labels) -> Native:
        return self.xp.permute_dims(term[0], tuple([term[1].index(label) for label in order]))

    @kernel
    def _contract(self, first: Term, second: Term, kept: Labels) -> Term:
        """The product, summed over the labels that are not kept. Both have each of those."""
        xp, (_, labels1), (_, labels2) = self.xp, first, second
        batch = tuple([a for a in labels1 if a in labels2 and a in kept])
        inner = tuple([a for a in labels1 if a not in kept])
        left, right = [
            tuple([a for a in own if a not in other])
            for own, other in ((labels1, labels2), (labels2, labels1))
        ]
        a, b = (
            self.arranged(first, batch + left + inner),
            self.arranged(second, batch + inner + right),
        )
        start, labels = len(batch), batch + left + right
        if not inner:
            b = xp.expand_dims(b, axis=tuple(range(start, start + len(left))))
            return xp.multiply(self.before(a, len(labels)), b), labels
        sizes_a, sizes_b = self.sizes(a), self.sizes(b)
        rows, columns = sizes_a[start : start + len(left)], sizes_b[start + len(inner) :]
        depth = math.prod(sizes_a[start + len(left) :])
        a = xp.reshape(a, (*sizes_a[:start], math.prod(rows), depth))
        b = xp.reshape(b, (*sizes_b[:start], depth, math.prod(columns)))
        if left or right or a.dtype in self.dtypes.complex:
            product = xp.matmul(a, b)
        else:
            product = xp.vecdot(xp.squeeze(a, axis=-2), xp.squeeze(b, axis=-1))
        return xp.reshape(product, (*self.sizes(product)[:start], *rows, *columns)), labels
