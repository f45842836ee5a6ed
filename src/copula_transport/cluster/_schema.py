"""The content of a model file, key by key. No class's own field names reach the file."""

from typing import Any, NamedTuple

import numpy as np

from .._types import Array
from ..copulas._amplitude import KNOTS
from ..copulas._empirical import check_bins
from ..copulas._views import POOLED_VIEWS, VIEWS
from ..data._artefacts import Rejection
from ..data._epochs import Epochs
from ..data._filters import Band, Envelope
from ..data._notes import Note
from ..data._orientation import Orientation
from ..data._panel import Panel
from ..data._resample import Resampling
from ..data._select import Selection
from ..data._times import distinct_times
from ..data._windows import Windows
from ..intra._features import Features
from ..intra._metric import METHODS, Metric
from ..intra._views import Plan
from ..intra._weights import Weights
from ..prepare._changes import KINDS
from ..prepare._given import Factors
from ..prepare._recipe import Prepared, Recipe
from ._aligned_space import AlignedSpace
from ._alignment import Alignment
from ._inter_space import InterSpace
from ._intra_space import IntraSpace
from ._solution import Solution
from ._space import Population, Space
from ._stream import Stream

Record = dict[str, Any]

# For each plain class, the keys of its record and the attribute that each holds. A rename in the
# code changes the right side only.
_KEYS: dict[type, dict[str, str]] = {
    Selection: {"series": "series", "channels": "channels", "start": "start", "end": "end"},
    Resampling: {"every": "every", "aggregate": "aggregate"},
    Windows: {"length": "length", "step": "step"},
    Band: {"low": "low", "high": "high"},
    Envelope: {},
    Orientation: {"names": "names", "sensors": "sensors", "gravity": "gravity"},
    Epochs: {"start": "start", "end": "end", "events": "events"},
    Rejection: {"limit": "limit"},
    Alignment: {"centres": "centres", "shares": "shares", "prior": "prior"},
    Note: {"code": "code", "text": "text", "series": "series"},
    Plan: {
        "views": "views",
        "n_channels": "n_channels",
        "bins": "bins",
        "lags": "lags",
        "ground": "ground",
        "solver": "solver",
        "reg": "reg",
        "gaussian_metric": "gaussian_metric",
        "margin_scale": "margin_scale",
        "knots": "knots",
        "together": "together",
        "chosen": "chosen",
    },
    Weights: {
        "shares": "shares",
        "gains": "gains",
        "noise": "noise",
        "typical_rows": "typical_rows",
        "stretches": "stretches",
    },
    Features: {"parts": "parts", "rows": "rows", "ties": "ties", "fingerprints": "fingerprints"},
    Solution: {
        "labels": "labels",
        "silhouettes": "silhouettes",
        "isolation": "isolation",
        "landmarks": "landmarks",
        "distances": "distances",
        "algorithm": "algorithm",
        "evidence": "evidence",
        "merged": "merged",
        "near": "near",
    },
}
_STEPS: dict[str, type] = {
    "select": Selection,
    "resample": Resampling,
    "windows": Windows,
    "band": Band,
    "envelope": Envelope,
    "orient": Orientation,
    "epochs": Epochs,
    "reject": Rejection,
}


class Fit(NamedTuple):
    """All that a model learnt."""

    names: list[Any]
    notes: tuple[Note, ...]
    space: Population
    solution: Solution


def fit_record(fit: Fit) -> Record:
    """A fit as plain values and arrays."""
    recipe = fit.space.recipe
    space = fit.space.known if isinstance(fit.space, Stream) else fit.space
    return {
        "names": fit.names,
        "notes": [*map(_record, fit.notes)],
        "recipe": _recipe_record(recipe),
        "space": _SPACES[recipe.by][0](space),
        "solution": _record(fit.solution),
    }


def read_fit(record: Record) -> Fit:
    """The fit of a record. What does not fit together raises ValueError."""
    names, recipe = record["names"], _recipe(record["recipe"])
    space: Population = _SPACES[recipe.by][1](record["space"], recipe)
    solution = _built(Solution, {"near": None} | record["solution"])
    if type(space) is IntraSpace and len(space) == len(solution.landmarks) and solution.near:
        space = Stream(space, solution.landmarks, len(names))
    _expect(len(space) == len(names) == len(set(names)), "the list of names")
    _check_solution(solution, len(names))
    return Fit(names, tuple(_built(Note, note) for note in record["notes"]), space, solution)


def _record(instance: Any) -> Record:
    return {key: getattr(instance, name) for key, name in _KEYS[type(instance)].items()}


def _built(kind: type, record: Record) -> Any:
    return kind(**{name: record[key] for key, name in _KEYS[kind].items()})


def _recipe_record(recipe: Recipe) -> Record:
    names = {kind: name for name, kind in _STEPS.items()}
    return {
        "by": recipe.by,
        "transform": recipe.asked,
        "sorted_rows": recipe.sorted_rows,
        "cleans": recipe.cleans,
        "steps": [[names[type(step)], _record(step)] for step in recipe.steps],
        "channels": recipe.channels,
        "changes": recipe.changes,
        "holidays": recipe.holidays,
        "rate": recipe.rate,
        "factors": recipe.factors and _factors_record(recipe.factors),
        "span": recipe.span,
        "market": recipe.market and _panel_record(recipe.market),
        "linear_market": recipe.linear_market,
        "notes": [*map(_record, recipe.notes)],
    }


def _recipe(record: Record) -> Recipe:
    channels, changes = record["channels"], record["changes"]
    _expect(len(changes) == len(channels) and set(changes) <= set(KINDS), "the transform")
    return Recipe(
        by=record["by"],
        asked=record["transform"],
        sorted_rows=record["sorted_rows"],
        cleans=record["cleans"],
        steps=tuple(_built(_STEPS[name], step) for name, step in record["steps"]),
        channels=channels,
        changes=changes,
        holidays=record["holidays"],
        rate=record.get("rate"),
        factors=record.get("factors") and _factors(record["factors"]),
        span=record.get("span", 1),
        market=record["market"] and _panel(record["market"], channels),
        linear_market=record.get("linear_market", True),
        notes=tuple(_built(Note, note) for note in record["notes"]),
    )


def _factors_record(factors: Factors) -> Record:
    panel, kinds = factors
    changes = [[KINDS[kind] for kind in own] for own in kinds]
    return {**_panel_record(panel), "channels": panel.channels, "changes": changes}


def _factors(record: Record) -> Factors:
    kinds = np.array([[*map(KINDS.index, own)] for own in record["changes"]], np.int8)
    return Factors(_panel(record, record["channels"]), kinds)


def _panel_record(panel: Panel) -> Record:
    """The series end to end, and each calendar once."""
    times = [panel.time(position) for position in range(len(panel))]
    calendars = distinct_times(times)
    numbers = {id(time): number for number, time in enumerate(calendars)}
    return {
        "names": panel.names,
        "values": np.concatenate(panel.values, axis=1),
        "calendars": calendars,
        "calendar_of": np.array([numbers[id(time)] for time in times]),
        "shared_time": panel.shared_time,
    }


def _panel(record: Record, channels: list[Any]) -> Panel:
    times = [record["calendars"][number] for number in record["calendar_of"]]
    ends = np.cumsum([len(time) for time in times])
    _expect(record["values"].shape == (len(channels), ends[-1]), "the series' shape")
    _expect(len(times) == len(record["names"]), "the number of series")
    _expect(not np.isinf(record["values"]).any(), "a value")
    values = [np.ascontiguousarray(one) for one in np.split(record["values"], ends[:-1], axis=1)]
    return Panel(record["names"], channels, values, times, record["shared_time"])


def _inter_record(space: Any) -> Record:
    return {
        "bins": space.bins,
        "signed": space.signed,
        "series": _panel_record(space.series.panel),
        "changes": [[KINDS[kind] for kind in own] for own in space.series.kinds.tolist()],
    }


def _inter(record: Record, recipe: Recipe) -> Space:
    panel = _panel(record["series"], recipe.channels)
    kinds = np.array([[*map(KINDS.index, own)] for own in record["changes"]], np.int8)
    _expect(kinds.shape == (len(panel), len(panel.channels)), "the transform")
    return InterSpace(Prepared(panel, kinds, recipe), check_bins(record["bins"]), record["signed"])


def _intra_record(space: Any) -> Record:
    """An intra model holds no raw values."""
    plan, weights = _record(space.metric.plan), _record(space.metric.weights)
    metric = {"plan": plan, "weights": weights, "method": space.metric.method}
    aligned = {"alignment": _record(space.alignment)} if isinstance(space, AlignedSpace) else {}
    return {"metric": metric, "features": _record(space.features), **aligned}


def _intra(record: Record, recipe: Recipe) -> Space:
    own, features = record["metric"], _built(Features, record["features"])
    metric = Metric(_built(Plan, own["plan"]), _built(Weights, own["weights"]), own["method"])
    _check_intra(metric, features, len(recipe.channels))
    if "alignment" not in record:
        return IntraSpace(recipe, metric, features)
    alignment = _built(Alignment, record["alignment"])
    shape = len(alignment.shares), sum(part[0].size for part in features.parts.values())
    _expect(alignment.centres.shape == shape and _finite(alignment.centres), "the alignment")
    _expect(min(alignment.shares.min(), alignment.prior) > 0, "a state's share")
    return AlignedSpace(recipe, metric, features, alignment=alignment)


_SPACES = {"inter": (_inter_record, _inter), "intra": (_intra_record, _intra)}


def _check_intra(metric: Metric, features: Features, n_channels: int) -> None:
    plan = metric.plan
    check_bins(plan.bins)
    _expect(metric.method in METHODS[1:] and plan.n_channels == n_channels, "the metric")
    _expect(set(plan.views) <= set(VIEWS) and tuple(features.parts) == plan.views, "a view")
    _expect(features.rows.min() > 0, "a length")
    hashes = features.fingerprints
    _expect(hashes.shape == features.rows.shape and hashes.dtype == np.uint64, "a fingerprint")
    _expect(features.ties.shape == hashes.shape and _finite(features.ties), "a share of ties")
    _expect(plan.together is None or plan.together in range(1, n_channels + 1), "a covariance")
    for chosen in plan.chosen.values():
        whole = chosen.dtype == np.int64 and chosen.shape[1:] == (3,)
        _expect(whole and chosen.min() >= 0 and chosen[:, 1:].max() < n_channels, "a channel pair")
    for view, part in features.parts.items():
        n_copulas, gains = len(plan.view(view).groups()), metric.weights.gains[view]
        _expect(part.shape[:2] == (len(features), n_copulas), f"the shape of {view!r}")
        # Only rank points are padded with NaN.
        _expect(_finite(part[..., 0] if view == "joint" else part), f"a copula of {view!r}")
        weights = [*gains, metric.weights.noise[view], metric.weights.typical_rows]
        _expect(len(gains) == n_copulas and _finite(np.array(weights)), f"a weight of {view!r}")
        if (axes := metric.weights.stretches.get(view)) is not None:
            _expect(axes.shape[1:] == (part[0].size,) and _finite(axes), f"an axis of {view!r}")
    if set(plan.views) & set(POOLED_VIEWS):
        knots = np.asarray(plan.knots, float)
        _expect(knots.shape == (n_channels, KNOTS) and _finite(knots), "the pooled scale")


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
    if solution.near is not None:
        neighbours, gaps = solution.near
        _expect(neighbours.shape == gaps.shape and len(gaps) == n - len(landmarks), "a neighbour")
        _expect(neighbours.dtype.kind == "u" and neighbours.max() < len(landmarks), "a neighbour")
        _expect(_finite(gaps), "a distance")


def _finite(values: Array) -> bool:
    return bool(np.isfinite(values.min()) and np.isfinite(values.max()))


def _expect(holds: Any, what: str) -> None:
    if not holds:
        raise ValueError(f"{what} is wrong")
