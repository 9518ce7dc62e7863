"""Run the upstream Array API test suite on arrayshim's namespaces, or on any other."""

import argparse
import json
import sys
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path

from . import backend, checkout, report
from .run import FOREIGN, Run, execute

UNEXPECTED_FAILURE, BAD_SETUP, NO_CHECKOUT = 1, 2, 3


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive integer")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m conformance",
        description=__doc__,
        epilog="Exit status: 0 success, 1 an unexpected failure in one of arrayshim's namespaces, "
        "2 a wrong checkout or bad usage, 3 no checkout.",
    )
    add = parser.add_argument
    add(
        "targets",
        nargs="*",
        metavar="TARGET",
        help=f"one of arrayshim's namespaces ({', '.join(backend.names())}); or, for comparison "
        "only, bare:NAME for that library itself, or any importable module",
    )
    add("--wrapped", action="store_true", help="test wrapped(xp)")
    add("--narrow", action="store_true", help="test wrapped(narrow(xp)), without 64-bit dtypes")
    add("--seed", action="extend", nargs="+", metavar="N", help="one run for each (default: 0)")
    add("--examples", type=_positive, metavar="N", help="per test (default: the backend's)")
    add("-k", dest="keyword", default="", metavar="EXPR", help="select tests, as in pytest")
    add("--suite", metavar="DIR", help="the checkout (default: $ARRAY_API_TESTS_DIR, or the cache)")
    add("--check-suite", action="store_true", help="only verify the checkout")
    add("--json", type=Path, metavar="FILE", help="write every result in full")
    add("--jobs", type=_positive, default=1, metavar="N", help="runs at a time (default: 1)")
    add("--device", metavar="D", help="default device of PyTorch and JAX, such as cuda or cuda:1")
    add("--timeout", type=_positive, default=600, metavar="S", help="per test (default: 600)")
    add("--verbose", action="store_true", help="list every test, and foreign namespaces' failures")
    return parser


def _resolve(target: str, mode: str) -> tuple[str, backend.Backend, str]:
    """The module that `target` names, the settings for it, and the mode to run it in."""
    parts = target.removeprefix("bare:").split(".")
    name = next((part for part in parts if part in backend.names()), None)
    settings = backend.load(name) if name else backend.Backend()
    if name and target in (name, settings.namespace):
        return settings.namespace, settings, mode
    if name and target == f"bare:{name}":
        return settings.library, settings, FOREIGN
    return target.removeprefix("bare:"), settings, FOREIGN


def _plan(options: argparse.Namespace) -> list[Run]:
    requested = "narrow" if options.narrow else "wrapped" if options.wrapped else "native"
    # `--seed 1 2 numpy` hands the targets to --seed as well.
    words = options.seed or []
    seeds = [int(word) for word in words if word.isdecimal()]
    targets = [word for word in words if not word.isdecimal()] + options.targets
    if words and not words[0].isdecimal():
        raise ValueError(f"--seed takes non-negative integers, not {words[0]!r}")
    if not targets and not options.check_suite:
        raise ValueError("name at least one target")
    if options.json and not options.json.parent.is_dir():
        raise ValueError(f"--json: there is no directory {options.json.parent}")
    runs = []
    for target in targets:
        namespace, settings, mode = _resolve(target, requested)
        if options.device and settings.name not in ("torch", "jax", "cupy"):
            raise ValueError(f"--device does not apply to {target}")
        examples = options.examples or settings.examples
        shared = (examples, options.keyword, options.device, options.timeout)
        runs += [Run(namespace, settings, mode, seed, *shared) for seed in seeds or [0]]
    return runs


def main(arguments: list[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    try:
        runs = _plan(options)
        suite = checkout.find(options.suite)
    except ValueError as error:
        parser.error(str(error))
    except (checkout.CheckoutError, backend.DataError) as error:
        print(error, file=sys.stderr)
        return NO_CHECKOUT if isinstance(error, checkout.MissingCheckoutError) else BAD_SETUP
    if options.check_suite:
        print(f"The upstream suite is at {suite}.")
        return 0

    progress = partial(report.progress, verbose=options.verbose)
    with ThreadPool(options.jobs) as pool:  # unlike an executor, it stops at Ctrl-C
        for run in pool.imap(partial(execute, suite=suite, progress=progress), runs):
            for line in report.findings(run, verbose=options.verbose):
                print(line, flush=True)
    print(report.table(runs))
    if options.json:
        results = {"suite": checkout.COMMITS["."], "runs": [report.as_json(run) for run in runs]}
        options.json.write_text(json.dumps(results, indent=1) + "\n")
    return UNEXPECTED_FAILURE if any(r.unexpected for r in runs if r.mode != FOREIGN) else 0


if __name__ == "__main__":
    sys.exit(main())
