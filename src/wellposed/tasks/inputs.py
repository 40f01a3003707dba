"""Carrying a task's data and options over to the solver's arrangement."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..backend import Array, Host, Shape, checks, is_foreign, like, namespace, to_host
from ..model.terms import Poisson, Relative


def ignored(options: Mapping[str, Any], shape: Shape) -> Host:
    """True where an observation is left out, in the data's shape."""
    return np.broadcast_to(to_host(options.get("ignore", False)) != 0, shape)


def bridged(signals: Host, holes: Host, times: Host | None = None) -> Host:
    """The signals, with holes filled by straight lines along the last axis."""
    times = np.arange(signals.shape[-1]) if times is None else times
    order, rows = np.argsort(times), signals.reshape(-1, len(times)).copy()
    holes = holes.reshape(rows.shape)
    for i in np.flatnonzero(holes.any(axis=1) & ~holes.all(axis=1)):
        known = order[~holes[i, order]]
        rows[i, holes[i]] = np.interp(times[holes[i]], times[known], rows[i, known])
    return rows.reshape(signals.shape)


def recorded(value: Any, name: str) -> Array:
    """Data as numbers. Single precision holds integers of up to 16 bits, so it serves those."""
    narrow = not is_foreign(value) and getattr(value, "itemsize", 8) <= 2
    return checks.numbers(value.astype("float32") if narrow else value, name)


def for_each_colour(mask: Any, shape: Shape) -> Any:
    """A mask that lacks only the data's last axis, repeated along it; any other as it is."""
    own = np.shape(mask)
    plane = own and own == shape[-len(own) - 1 : -1] != shape[-len(own) :]
    plane = plane and (len(own) == len(shape) - 1 or (len(own) > 1 and shape[-1] in (3, 4)))
    return np.broadcast_to(np.expand_dims(mask, -1), shape) if plane else mask


def leave_out(options: dict[str, Any], mask: Host) -> None:
    """Add `mask` to the observations that `options` ignores."""
    if mask.any():
        try:
            options["ignore"] = mask | (to_host(options.get("ignore", False)) != 0)
        except ValueError:
            shape = np.shape(options["ignore"])
            raise ValueError(f"ignore has shape {shape}, but the data have {mask.shape}.") from None


def unmasked(value: Any, name: str, options: dict[str, Any]) -> Array:
    """Data as numbers that are finite, or else ignored and zero. A mask moves to `options`."""
    if np.ma.is_masked(value):
        leave_out(options, np.ma.getmaskarray(value))
    data = recorded(value, name)
    if "ignore" in options:
        shape = tuple(data.shape)
        options["ignore"] = for_each_colour(to_host(options["ignore"]), shape)
        mask = options["ignore"] != 0
        if any(a not in (1, b) for a, b in zip(mask.shape[::-1], shape[::-1], strict=False)):
            raise ValueError(f"ignore has shape {mask.shape}, but the data have {shape}.")
        xp = namespace(data)
        data = xp.where(like(1.0 * mask, data) > 0, xp.zeros_like(data), data)
    return checks.finite(data, name, "Leave them out with ignore.")


def rearranged(options: Mapping[str, Any], change: Callable[[Any], Any]) -> dict[str, Any]:
    """The options, with `change` applied to each one that may be an array."""
    changed = dict(options)
    for name in changed.keys() & {"start", "ignore", "noise"}:
        value = changed[name]
        if isinstance(value, Relative):
            changed[name] = Relative(change(value.sd))
        elif isinstance(value, Poisson):
            changed[name] = Poisson(change(value.background))
        else:
            changed[name] = change(value)
    if isinstance(changed.get("bounds"), tuple | list):
        changed["bounds"] = tuple(map(change, changed["bounds"]))
    return changed


def is_counts(options: Mapping[str, Any]) -> bool:
    """Whether the options say that the data are counts."""
    noise = options.get("noise")
    return isinstance(noise, Poisson) or (isinstance(noise, str) and noise == "poisson")


def is_plain(options: Mapping[str, Any]) -> bool:
    """Whether the options ask for neither counts nor smoothness."""
    smooth = options.get("smooth", 0)
    return np.isscalar(smooth) and bool(smooth == 0) and not is_counts(options)
