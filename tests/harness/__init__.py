"""What the tests share: backends, sample calls and comparisons. It holds no test."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
