"""How sure a fit is, and what it predicts. `docs/uncertainty.md` explains the methods."""

from collections.abc import Sequence

from . import _core
from ._answer import Answer
from ._arguments import PathLike, Settings, encode, named
from ._log import progress


def sensitivity(
    source: PathLike,
    *,
    span: float = 1.0,
    vary: Sequence[str] = (),
    evaluations: int | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    threads: int | None = None,
) -> Answer:
    """Which parameters of a calibration matter, as Sobol indices. `source` is its results, or a `best.json`.

    Each parameter of `vary`, or else each that was tuned, varies over the share `span` of its range.
    """
    return _ask({"span": span}, source=source, vary=vary, evaluations=evaluations, seed=seed, out=out, threads=threads)


def posterior(
    source: PathLike,
    *,
    model_error: float = 0.0,
    vary: Sequence[str] = (),
    evaluations: int | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    threads: int | None = None,
) -> Answer:
    """All values of a calibration's parameters that agree with the data.

    `model_error` is the least relative error to allow the model, such as 0.05.
    """
    question = {"model_error": model_error}
    return _ask(question, source=source, vary=vary, evaluations=evaluations, seed=seed, out=out, threads=threads)


def predict(
    source: PathLike,
    scenario: PathLike | Settings,
    *,
    set: Settings | None = None,
    evaluations: int | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    threads: int | None = None,
) -> Answer:
    """Predicts the `measures` of another scenario with 90% intervals, from results on which `posterior` was run."""
    question = {"scenario": named(scenario, set)}
    return _ask(question, source=source, vary=(), evaluations=evaluations, seed=seed, out=out, threads=threads)


def _ask(question: Settings, **arguments: object) -> Answer:
    with progress() as show:
        return Answer(_core.uncertainty(encode(question), encode(arguments), show))
