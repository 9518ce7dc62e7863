"""Trying sizes for unknown dimensions, to see which dimensions of a result follow them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

FIRST = 7
_LARGE = 2**17  # beyond the bounds of ordinary slices and block sizes
_MOST_CANDIDATES = 24
_MOST_MENTIONS = 10
_MOST_COMBINATIONS = 500
_FAR = 1009  # a move after which a size is unlikely to be any other number in an error

Sizes = tuple[int, ...]


def _numbers_in(error: Exception) -> list[int]:
    found = re.findall(r"(?<![\w./])\d+(?![\w/]|\.\d)", str(error))
    return list(dict.fromkeys(map(int, found)))


def _moved(sizes: Sizes, group: Any, *, times: int = 1, plus: int = 0) -> Sizes:
    return tuple([n * times + plus if place in group else n for place, n in enumerate(sizes)])


class Search:
    """Most sizes may be refused: a dimension can be tied to another one, or to a fixed size."""

    def __init__(
        self,
        evaluate: Callable[[Sizes], Any],
        count: int,
        known_sizes: Iterable[int],
        mentioned: Iterable[int],
        fatal: type[Exception],
    ) -> None:
        self.evaluate, self.count, self.fatal = evaluate, count, fatal
        self.candidates = list(dict.fromkeys([FIRST, 12, *known_sizes, 2, 1]))
        self.accepted: list[Sizes] = []
        self.errors: dict[Sizes, Exception] = {}
        self.mentioned = list(mentioned)
        self._consider(self.mentioned[:_MOST_MENTIONS])
        # Whether a dimension that was the same in every trial can be taken to be fixed.
        self.is_conclusive = True

    @property
    def first_error(self) -> Exception:
        return next(iter(self.errors.values()))

    def results(self) -> Iterator[Any]:
        """The result for each choice of sizes that the function accepts."""
        for sizes in self._choices():
            if sizes in self.errors or sizes in self.accepted or min(sizes, default=1) < 1:
                continue
            try:
                result = self.evaluate(sizes)
            except self.fatal:
                raise
            except Exception as error:
                self._learn(sizes, error)
                self.errors[sizes] = error
            else:
                self.accepted.append(sizes)
                yield result

    def _learn(self, sizes: Sizes, error: Exception) -> None:
        """A size that is fixed inside the function, as by its weights, shows only in errors."""
        if FIRST in sizes and set(sizes) <= {FIRST, *self.candidates[2:]}:
            self._consider(_numbers_in(error))

    def _consider(self, numbers: list[int]) -> None:
        for number in numbers:
            is_new = number > 1 and number not in self.candidates
            if is_new and len(self.candidates) < _MOST_CANDIDATES:
                self.candidates.append(number)

    def _choices(self) -> Iterator[Sizes]:
        # Iterating over `candidates` also visits those that are learnt on the way.
        for size in self.candidates:
            yield (size,) * self.count
        # A 1 broadcasts with anything, and is what every short slice comes to.
        yield from itertools.takewhile(
            lambda _: all(1 in s for s in self.accepted), self._repairs()
        )
        yield from itertools.takewhile(lambda _: not self.accepted, self._combinations())
        if not self.accepted:
            return

        base = min(self.accepted, key=lambda sizes: 1 in sizes)
        yield from self._around(base)
        if self._stuck():  # beside a rounded size, as in `x[::9]`, it moves only with the largest
            largest = max(self.accepted, key=sum)
            yield from [_moved(largest, range(self.count), times=factor) for factor in (2, 3)]
        for place in self._stuck():  # it may have to be a square
            yield from [_moved(base, [place], times=factor) for factor in (4, 9)]
        yield from self._confirmations(base)

    def _around(self, base: Sizes) -> Iterator[Sizes]:
        everywhere = range(self.count)
        for group in [everywhere, *[[place] for place in everywhere]]:
            yield from self._variations(base, group)
        # What has not moved freely by now may be tied to some of the others.
        for length in range(2, self.count):
            for group in itertools.combinations(self._stuck(), length):
                if set(group) <= set(self._stuck()):
                    yield from self._variations(base, group)

    def _repairs(self) -> Iterator[Sizes]:
        """Of two sizes that an error sets against each other, one may follow a dimension."""
        everywhere = range(self.count)
        for start in [(FIRST,) * self.count, (FIRST + self._reach(),) * self.count]:
            yield start
            numbers = _numbers_in(self.errors[start])[:6] if start in self.errors else []
            for a, b in itertools.permutations(numbers, 2):
                for group in [everywhere, *[[place] for place in everywhere]]:
                    yield _moved(start, group, plus=a - b)

    def _combinations(self) -> Iterator[Sizes]:
        for _ in range(self.count):  # passing one operation reveals what the next one asks for
            mixed = itertools.product(self.candidates, repeat=self.count)
            yield from itertools.islice(mixed, _MOST_COMBINATIONS)

    def _reach(self) -> int:
        """A size past every slice and threshold that was seen, even one after another."""
        return sum(sorted(self.mentioned)[-4:])

    def _variations(self, base: Sizes, group: Any) -> Iterator[Sizes]:
        for size in self.candidates:
            yield tuple([size if place in group else n for place, n in enumerate(base)])
        # Multiples keep a size divisible, as for a reshape.
        largest = max([base[place] for place in group], default=1)
        for factor in (2, 3, max(_LARGE // largest, 4)):
            yield (trial := _moved(base, group, times=factor))
        # Sums keep an offset, as between `x[1:]` and `y`.
        for step in [1, *self.mentioned[:_MOST_MENTIONS]]:
            if set(group) & set(self._stuck()):
                yield _moved(base, group, plus=step)
        # Several large sizes at once may be refused only because their product overflows.
        if (reach := self._reach()) > _LARGE // 2 or (reach and trial in self.errors):
            smallest = min([base[place] for place in group], default=1)
            yield _moved(base, group, times=reach // smallest + 2)
            yield _moved(base, group, plus=reach)

    def _confirmations(self, base: Sizes) -> Iterator[Sizes]:
        """A dimension that never moved is fixed if the function asks for its size by number.

        If it does not, or no longer once a second one moves too, they are tied in some other way.
        """
        stuck = self._stuck()
        for group in [*itertools.combinations(stuck, 1), *itertools.combinations(stuck, 2)]:
            yield (trial := _moved(base, group, plus=_FAR))
            if trial in self.errors:
                sizes, asked = {base[p] for p in group}, set(_numbers_in(self.errors[trial]))
                asked = {1, *asked, *self.mentioned} if len(group) == 1 else asked - {1}
                self.is_conclusive &= sizes == {1} or bool(sizes & asked)
        largest = max([n for sizes in self.accepted for n in sizes], default=0)
        if len(stuck) < self.count and _LARGE < max(self.mentioned, default=0) >= largest:
            self.is_conclusive = False  # the library refused every size past a slice

    def _stuck(self) -> list[int]:
        places = range(self.count)
        return [p for p in places if len({sizes[p] for sizes in self.accepted} - {1}) < 2]
