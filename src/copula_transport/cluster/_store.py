"""A fitted model in one ``.npz`` file: a JSON header and numeric arrays, never a pickle."""

import json
import os
import zipfile
import zlib
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .. import __version__
from .._atomic import atomic_write
from .._errors import InputError
from .._types import Array
from ..copulas._empirical import check_bins
from ..copulas._views import VIEWS
from ..data._panel import Panel
from ..intra._features import Features
from ..intra._metric import METHODS, Metric
from ..intra._views import Plan
from ..intra._weights import Weights
from ..prepare._changes import TRANSFORMS
from ._estimator import CopulaClustering
from ._records import Writer, read
from ._solution import Solution
from ._spaces import InterSpace, IntraSpace, Space

FORMAT = "copula-transport model"
FORMAT_VERSION = 1
# What zipfile, NumPy, json and pandas raise on content that is not what it claims to be.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, MemoryError, RuntimeError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
)


def save_model(model: CopulaClustering, path: str | os.PathLike[str]) -> None:
    """Write a fitted model to exactly ``path``; an earlier file is replaced only on success."""
    check_is_fitted(model)
    writer = Writer()
    content = {
        "parameters": model.get_params(),
        "names": model.names_,
        "channels": model.channels_,
        "notes": model.notes_,
        "by": model.by_,
        "space": _space_record(model._space),
        "solution": _fields(model._solution),
    }
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "model": {name: writer.write(value) for name, value in content.items()},
    }
    arrays: dict[str, Any] = writer.arrays
    text = np.frombuffer(json.dumps(header, allow_nan=False).encode(), np.uint8)
    # Given a name, NumPy would append ".npz" to it.
    with atomic_write(path) as partial, partial.open("wb") as file:
        np.savez(file, header=text, **arrays)


def load_model(path: str | os.PathLike[str]) -> CopulaClustering:
    """Open a model written by `CopulaClustering.save` or by ``copula-transport cluster``.

    It gives the same ``predict``, ``assign`` and ``neighbours`` as the model that was saved.
    Nothing in the file is executed or unpickled.

    Parameters
    ----------
    path : path
        The file, or the folder of results that holds ``model.npz``.

    Raises
    ------
    InputError
        If the file is absent, damaged, not a model, or in a newer format.
    """
    path = model_file(path)
    with path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                # NumPy stops at the end of the shape that it read, before the checksum.
                _expect(arrays.zip is not None and not arrays.zip.testzip(), "a checksum")
                header = json.loads(arrays["header"].tobytes()) if "header" in arrays else None
                if not isinstance(header, dict) or header.get("format") != FORMAT:
                    fault = "is not a model. Give the model.npz that the cluster command wrote"
                elif header["format_version"] > FORMAT_VERSION:
                    fault = (
                        f"is a model in format {header['format_version']}, and this version reads "
                        f"up to format {FORMAT_VERSION}. Upgrade copula-transport"
                    )
                else:
                    records = header["model"].items()
                    return _model({name: read(record, arrays) for name, record in records})
        except _DAMAGE as error:
            raise InputError(
                f"{path} is damaged or is not a model ({type(error).__name__}: {error}). Give an "
                "intact model.npz, or fit and save the model again."
            ) from error
    raise InputError(f"{path} {fault}.")


def model_file(path: str | os.PathLike[str]) -> Path:
    """The file that ``path`` stands for."""
    path = Path(path) / "model.npz" if Path(path).is_dir() else Path(path)
    if not path.is_file():
        raise InputError(
            f"There is no model at {path}. `copula-transport cluster PATH --out DIR` writes one."
        )
    return path


def _fields(instance: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in fields(instance)}


def _space_record(space: Space) -> dict[str, Any]:
    if isinstance(space, InterSpace):
        market = space.market and _panel_record(space.market)
        return {**_fields(space), "series": _panel_record(space.series), "market": market}
    record, metric = _fields(space), space.metric
    del record["moves"]  # An intra model holds no raw values.
    parts = {"plan": _fields(metric.plan), "weights": _fields(metric.weights)}
    return {**record, "metric": {**_fields(metric), **parts}, "features": _fields(space.features)}


def _panel_record(panel: Panel) -> dict[str, Any]:
    """The series end to end, and each calendar once."""
    times = [panel.time(position) for position in range(len(panel))]
    calendars = {id(time): time for time in times}
    numbers = {key: number for number, key in enumerate(calendars)}
    return {
        "names": panel.names,
        "values": np.concatenate(panel.values, axis=1),
        "calendars": list(calendars.values()),
        "calendar_of": np.array([numbers[id(time)] for time in times]),
        "shared_time": panel.shared_time,
    }


def _panel(record: dict[str, Any], channels: list[Any]) -> Panel:
    times = [record["calendars"][number] for number in record["calendar_of"]]
    ends = np.cumsum([len(time) for time in times])
    _expect(record["values"].shape == (len(channels), ends[-1]), "the series' shape")
    _expect(len(times) == len(record["names"]), "the number of series")
    _expect(not np.isinf(record["values"]).any(), "a value")
    values = [np.ascontiguousarray(one) for one in np.split(record["values"], ends[:-1], axis=1)]
    return Panel(record["names"], channels, values, times, record["shared_time"])


def _model(content: dict[str, Any]) -> CopulaClustering:
    names, channels, record = content["names"], content["channels"], content["space"]
    space: Space
    if content["by"] == "inter":
        market = record["market"] and _panel(record["market"], channels)
        series = _panel(record["series"], channels)
        space = InterSpace(**{**record, "series": series, "market": market})
        check_bins(space.bins)
    else:
        own, features = record["metric"], Features(**record["features"])
        metric = Metric(
            **{**own, "plan": Plan(**own["plan"]), "weights": Weights(**own["weights"])}
        )
        space = IntraSpace(**{**record, "metric": metric, "features": features})
        _check_intra(space, len(channels))
    _expect(space.kind in TRANSFORMS[1:], "the transform")
    _expect(len(space) == len(names) == len(set(names)), "the list of names")
    solution = Solution(**content["solution"])
    _check_solution(solution, len(names))
    model = CopulaClustering(**content["parameters"])
    model._adopt(space, solution, names, channels, content["notes"], None)
    return model


def _check_intra(space: IntraSpace, n_channels: int) -> None:
    metric, features, plan = space.metric, space.features, space.metric.plan
    check_bins(plan.bins)
    _expect(metric.method in METHODS[1:] and plan.n_channels == n_channels, "the metric")
    _expect(set(plan.views) <= set(VIEWS) and tuple(features.parts) == plan.views, "a view")
    _expect(features.rows.min() > 0, "a length")
    hashes = features.fingerprints
    _expect(hashes.shape == features.rows.shape and hashes.dtype == np.uint64, "a fingerprint")
    _expect(features.ties.shape == hashes.shape and _finite(features.ties), "a share of ties")
    for view, part in features.parts.items():
        n_copulas, gains = len(plan.view(view).groups()), metric.weights.gains[view]
        _expect(part.shape[:2] == (len(features), n_copulas), f"the shape of {view!r}")
        # Only rank points are padded with NaN.
        _expect(_finite(part[..., 0] if view == "joint" else part), f"a copula of {view!r}")
        weights = [*gains, metric.weights.noise[view], metric.weights.typical_rows]
        _expect(len(gains) == n_copulas and _finite(np.array(weights)), f"a weight of {view!r}")


def _check_solution(solution: Solution, n: int) -> None:
    labels, landmarks = solution.labels, solution.landmarks
    each = (labels, solution.silhouettes, solution.isolation)
    _expect(all(part.shape == (n,) and _finite(part) for part in each), "a series' result")
    _expect(bool(np.isin(landmarks, np.arange(n)).all()), "a landmark")
    used = np.unique(labels[landmarks])
    numbered = np.array_equal(used, np.arange(len(used))) and np.isin(labels, used).all()
    _expect(labels.dtype.kind == "i" and numbered, "a label")
    square = solution.distances.shape == (len(landmarks),) * 2
    _expect(square and _finite(solution.distances), "a distance")


def _finite(values: Array) -> bool:
    return bool(np.isfinite(values.min()) and np.isfinite(values.max()))


def _expect(holds: Any, what: str) -> None:
    if not holds:
        raise ValueError(f"{what} is wrong")
