"""Every Python sample in the docs runs, every link leads somewhere, and no name is left out."""

import importlib
import re
import sys
import types

import pytest

import arrayshim
from tests.harness import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/*.md")]


def samples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def each(pages):
    return pytest.mark.parametrize("page", sorted(pages), ids=lambda p: str(p.relative_to(ROOT)))


@each(filter(samples, PAGES))
def test_samples_run(page, monkeypatch):
    monkeypatch.setitem(sys.modules, "sample", types.ModuleType("sample"))  # for torch.compile
    names = vars(sys.modules["sample"])
    for sample in samples(page):
        exec(compile(sample, str(page), "exec"), names)


@each(PAGES)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("module", ["extra", "special", "random", "transforms"])
def test_each_module_has_a_page_that_names_its_functions(module):
    text = (ROOT / "docs" / f"{module}.md").read_text()
    names = importlib.import_module(f"arrayshim.{module}").__all__
    assert [name for name in names if not re.search(rf"`{name}\b", text)] == []


def test_the_reference_has_every_public_name():
    text = (ROOT / "docs" / "api.md").read_text()
    stems = [re.sub(r"^is_(\w+?)_(array|namespace)$", r"\1", name) for name in arrayshim.__all__]
    assert [stem for stem in stems if not re.search(rf"`(@|is_)?{stem}", text)] == []
