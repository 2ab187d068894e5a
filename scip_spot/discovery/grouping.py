"""From the devices that were counted to the groups that are listed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from scip_spot.discovery.boxes import as_boxes, coinciding, inside
from scip_spot.discovery.counting import Device
from scip_spot.discovery.nominating import ENOUGH_COPIES
from scip_spot.discovery.records import Group
from scip_spot.discovery.surveying import Prototype, Sheet
from scip_spot.records import Example
from scip_spot.run.pages import Place
from scip_spot.symbols.legends.records import UNREAD

LEAST_MATCHES = 2
IN_LEGEND, AMONG_LETTERS = 3, 8  # what each is worth to a group's promise
STILL_FOUND = 0.25  # of a nominee's copies, or of enough copies, which must be among its matches


def ranked(devices: Sequence[Device], sheets: Mapping[Place, Sheet], rows: Mapping[str, Example]) -> list[Device]:
    """Likeliest first, without those that the search did not bear out. `rows` are legends', by prototypes' names."""

    def promise(each: Prototype, device: Device) -> float:
        home, copies = (each.home.holder.file, each.home.number), min(len(each.nominee.boxes), ENOUGH_COPIES)
        at_home = as_boxes(match.box for match in device.matches if (match.file, match.page) == home)
        if len(device.matches) < LEAST_MATCHES or coinciding(each.nominee.boxes, at_home).sum() < STILL_FOUND * copies:
            return -np.inf
        lettered = inside(at_home, sheets[each.home].letters).mean()
        gain = np.log(min(len(device.matches), ENOUGH_COPIES) / copies)
        return float(each.nominee.promise + gain + IN_LEGEND * (each.name in rows) - AMONG_LETTERS * lettered)

    promises = np.array([max(promise(each, device) for each in device.prototypes) for device in devices])
    return [devices[k] for k in np.argsort(-promises, kind="stable") if promises[k] > -np.inf]


def groups_of(devices: Sequence[Device], rows: Mapping[str, Example], places: Sequence[Place]) -> tuple[Group, ...]:
    order, groups = {(at.holder.file, at.number): k for k, at in enumerate(places)}, list[Group]()
    for number, (prototypes, matches) in enumerate(devices, 1):
        name = next((rows[each.name].name for each in prototypes if each.name in rows), "")
        in_legend = bool(name) and not UNREAD.fullmatch(name)
        name = name if in_legend else f"Group {number}"
        if any(group.name == name for group in groups):  # Equal names would be one symbol, without being asked.
            name = f"{name} ({number})"
        own = sorted(matches, key=lambda match: (order[match.file, match.page], match.box[1::-1]))
        picture = np.invert(prototypes[0].exemplar.close_up.whole)
        example, *further = (replace(each.example, name=name) for each in prototypes)
        named = tuple(replace(match, symbol=name) for match in own)
        groups.append(Group(name, in_legend, example, named, picture, tuple(further)))
    return tuple(groups)
