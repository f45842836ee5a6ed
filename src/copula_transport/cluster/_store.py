"""A fitted model in one ``.npz`` file, and the migration of earlier formats."""

import os
from collections.abc import Collection
from pathlib import Path

from .. import __version__
from .._errors import InputError
from .._records import DAMAGE, opened_archive, write_archive
from ._schema import Fit, Record, fit_record, read_fit

__all__ = ["Fit", "load_fit", "model_file", "save_fit"]

FORMAT = "copula-transport model"
FORMAT_VERSION = 3


def save_fit(path: str | os.PathLike[str], parameters: Record, fit: Fit) -> None:
    """Write to exactly ``path``; an earlier file is replaced only on success."""
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "version": __version__}
    write_archive(path, header, "model", {"parameters": parameters, **fit_record(fit)})


def load_fit(path: str | os.PathLike[str], options: Collection[str]) -> tuple[Record, Fit]:
    """The parameters, which must be among ``options``, and the fit in a file of any format."""
    path = model_file(path)
    with path.open("rb") as file:
        try:
            with opened_archive(file) as (header, content):
                if header.get("format") != FORMAT:
                    fault = "is not a model. Give the model.npz that the cluster command wrote"
                elif (version := header["format_version"]) > FORMAT_VERSION:
                    fault = (
                        f"is a model in format {version}, and this version reads "
                        f"up to format {FORMAT_VERSION}. Upgrade copula-transport"
                    )
                else:
                    record = content("model")
                    for migrate in (_from_format_1, _from_format_2)[version - 1 :]:
                        record = migrate(record)
                    if unknown := set(record["parameters"]) - set(options):
                        raise KeyError(*unknown)
                    return record["parameters"], read_fit(record)
        except DAMAGE as error:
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


def _from_format_1(old: Record) -> Record:
    """Format 1 kept one kind of change in its space, no steps, and notes as bare text."""
    space, width = old["space"], len(old["channels"])
    kind, market = space["kind"], space.get("market")
    recipe = {
        "by": old["by"],
        "transform": kind,
        "sorted_rows": False,
        "cleans": False,
        "steps": [],
        "channels": old["channels"],
        "changes": [kind] * width,
        "holidays": space["holidays"],
        "market": market,
        "notes": [],
    }
    # With the market removed, the stored series are residuals.
    changes = [["none" if market else kind] * width] * len(old["names"])
    if metric := space.get("metric"):  # It had no pooled ranks and no stretched axes.
        metric["plan"]["knots"], metric["weights"]["stretches"] = None, {}
    notes = [{"code": "uncoded", "text": text, "series": ()} for text in old["notes"]]
    return {**old, "recipe": recipe, "space": {**space, "changes": changes}, "notes": notes}


def _from_format_2(old: Record) -> Record:
    """Format 2 had every copula of each view, and one covariance matrix for all channels."""
    if metric := old["space"].get("metric"):
        metric["plan"] |= {"chosen": {}, "together": None}
    return old
