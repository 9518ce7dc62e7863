"""Trying sizes for unknown dimensions, to see which dimensions of a result follow them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

FIRST = 7
_LARGE = 2**17  # beyond the bounds of ordinary slices and block sizes
_MOST_CANDIDATES = 24
_MOST_COMBINATIONS = 500

Sizes = tuple[int, ...]


class Search:
    """Most sizes may be refused: a dimension can be tied to another one, or to a fixed size."""

    def __init__(
        self,
        evaluate: Callable[[Sizes], Any],
        count: int,
        known_sizes: Iterable[int],
        fatal: type[Exception],
    ) -> None:
        self.evaluate, self.count, self.fatal = evaluate, count, fatal
        self.candidates = list(dict.fromkeys([FIRST, 12, *known_sizes, 2, 1]))
        self.tried: set[Sizes] = set()
        self.accepted: list[Sizes] = []
        self.errors: list[Exception] = []

    @property
    def first_error(self) -> Exception:
        return self.errors[0]

    def results(self) -> Iterator[Any]:
        """The result for each choice of sizes that the function accepts."""
        for sizes in self._choices():
            if sizes in self.tried:
                continue
            self.tried.add(sizes)
            try:
                result = self.evaluate(sizes)
            except self.fatal:
                raise
            except Exception as error:
                self.errors.append(error)
                self._learn_from(error, sizes)
            else:
                self.accepted.append(sizes)
                yield result

    def _learn_from(self, error: Exception, sizes: Sizes) -> None:
        """A size that is fixed inside the function, as by its weights, shows only in errors."""
        if not set(sizes) <= {FIRST, *self.candidates[2:]} or FIRST not in sizes:
            return
        for number in map(int, re.findall(r"(?<![\w./])\d+(?![\w/]|\.\d)", str(error))):
            is_new = number > 1 and number not in self.candidates
            if is_new and len(self.candidates) < _MOST_CANDIDATES:
                self.candidates.append(number)

    def _choices(self) -> Iterator[Sizes]:
        # Iterating over `candidates` also visits those that are learnt on the way.
        for size in self.candidates:
            yield (size,) * self.count
        mixed = itertools.product(self.candidates, repeat=self.count)
        for sizes in itertools.islice(mixed, _MOST_COMBINATIONS):
            if self.accepted:
                break
            yield sizes
        if not self.accepted:
            return

        base = min(self.accepted, key=lambda sizes: 1 in sizes)  # a 1 broadcasts with anything
        everywhere = range(self.count)
        for group in [everywhere, *[[place] for place in everywhere]]:
            yield from self._variations(base, group)
        # What has not moved freely by now may be tied to some of the others.
        for length in range(2, self.count):
            stuck = [place for place in everywhere if not self._is_free(place)]
            for group in itertools.combinations(stuck, length):
                if not any(map(self._is_free, group)):
                    yield from self._variations(base, group)

    def _variations(self, base: Sizes, group: Any) -> Iterator[Sizes]:
        for size in self.candidates:
            yield tuple([size if place in group else n for place, n in enumerate(base)])
        for factor in (2, 3, _LARGE):  # multiples keep a size divisible, as for a reshape
            factor = min(factor, max(_LARGE // max([base[place] for place in group], default=1), 4))
            yield tuple([n * factor if place in group else n for place, n in enumerate(base)])

    def _is_free(self, place: int) -> bool:
        return len({sizes[place] for sizes in self.accepted} - {1}) > 1
