"""Readers of what the `quiver` program writes."""

import json
import os
import pathlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from .analysis import Reals
from .links import Path

Paths = Path | Iterable[Path]
Record = dict[str, Any]


def _parsed(path: pathlib.Path, text: str | bytes, where: str = "") -> Record:
    try:
        record = json.loads(text)
    except ValueError as error:
        raise ValueError(f"{where}'{path}' is not JSON: {error}") from None
    if not isinstance(record, dict):
        raise ValueError(f"{where}'{path}' is not a record of the quiver program")
    return record


def _results(paths: Paths, key: str, *others: str) -> list[Record]:
    """The results with one of the keys, from files of records, files of --json output, or folders of records."""
    names = [pathlib.Path(name) for name in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    found: list[tuple[pathlib.Path, Record]] = []
    for name in names:
        for path in sorted(name.glob("*.json")) if name.is_dir() else [name]:
            whole = _parsed(path, path.read_bytes())
            found += [
                (path, record)
                for record in whole.get("records", [whole])
                if {key, *others} & record.get("results", record).keys()
            ]
    if not found:
        raise ValueError(f"there is no {key!r} in {', '.join(repr(str(name)) for name in names) or 'an empty list'}")
    first = _settings(found[0][1])
    for path, record in found:
        if record.get("version", 1) != 1:
            raise ValueError(f"'{path}' has version {record['version']}, and this package reads version 1")
        for setting, value in _settings(record).items():
            if first.get(setting) != value:
                raise ValueError(
                    f"'{path}' has {setting} {value}, and '{found[0][0]}' has {first.get(setting)}; "
                    "name the files that belong together"
                )
    return [record.get("results", record) for _, record in found]


def _settings(record: Record) -> Record:
    """Those that all members of an average must share."""
    shared = "dims action kappa mu csw mass m5 ls b5 c5 source width ape_steps smear_momentum kind every".split()  # noqa: SIM905
    values = {**record.get("gauge", {}), **record.get("parameters", record)}
    return {key: values.get(key) for key in shared}


def correlators(paths: Paths, channel: str = "g5", sink: str = "point", momentum: int = 0) -> Reals:
    """A row for each record of `quiver spectrum`, or for each output of `quiver pion --json`.

    `sink` is "point" or "smeared", and `momentum` is a place in the records' list of momenta.
    """
    rows = []
    for results in _results(paths, "point_sink", "correlator"):
        pion = {"point_sink": {"g5": [{"re": results.get("correlator")}]}}
        try:
            rows.append((pion if "correlator" in results else results)[f"{sink}_sink"][channel][momentum]["re"])
        except LookupError:
            raise ValueError(f"the records have no {channel!r} with a {sink!r} sink at momentum {momentum}") from None
    return np.array(rows, float)


def flow(paths: Paths) -> list[dict[str, Reals]]:
    """The "time", "energy" and "charge" of each record of `quiver flow`. A folder's go by their names."""
    return [
        {key: np.array(each[key], float) for key in ("time", "energy", "charge")} for each in _results(paths, "energy")
    ]


def hmc(path: Path) -> dict[str, Reals]:
    """The columns of log.jsonl, from that file or from the folder of `quiver hmc`. A job may still be writing it."""
    log = pathlib.Path(path, "log.jsonl") if os.path.isdir(path) else pathlib.Path(path)
    texts = log.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    if texts and not texts[-1].rstrip().endswith("}"):
        texts.pop()
    lines = [_parsed(log, text, f"line {n} of ") for n, text in enumerate(texts, 1) if text.strip()]
    keys = ("trajectory", "thermalising", "steps", "delta_h", "accepted", "plaquette", "iterations", "seconds")
    if not lines or any(key not in line for line in lines for key in keys):
        raise ValueError(f"'{log}' holds no trajectories of quiver hmc")
    return {key: np.array([line[key] for line in lines], float) for key in keys}


def residuals(paths: Paths) -> list[Reals]:
    """The residual history of each batch in outputs of `quiver pion --json`."""
    names = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [
        np.array(history, float)
        for name in names
        for results in _results(name, "residual_history")
        for history in results["residual_history"]
    ]
