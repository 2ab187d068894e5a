"""Loading the plugins that one entry point or one file offers."""

import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, is_dataclass
from functools import cache
from importlib.metadata import EntryPoint
from inspect import cleandoc
from pathlib import Path
from types import ModuleType

import pluggy

from scip_spot.errors import UsageError
from scip_spot.host.blame import FAILURES, blame
from scip_spot.host.hooks import PROJECT, Hooks
from scip_spot.host.options import Option, options_of

HOOKS = {"detector": "scip_spot_detectors", "descriptor": "scip_spot_descriptors", "index": "scip_spot_indexes"}
METHODS = {"detector": ("detect",), "descriptor": ("describe",), "index": ("fit", "encode", "lookup", "similarity")}
OURS = "scip-spot"


@dataclass(frozen=True)
class Plugin:
    """A detector, descriptor or index, and the module that offers it.

    `origin` is a package's name or a file's path, and `version` the package's version or a digest of the file.
    `entry` is the name of the entry point, or None for a file.
    """

    kind: str
    name: str
    module: str
    origin: str
    version: str
    entry: str | None
    summary: str
    options: tuple[Option, ...]
    factory: type = field(repr=False)


@dataclass(frozen=True)
class Broken:
    """An entry point or a file that could not be loaded. A file's `name` is its path."""

    name: str
    module: str
    origin: str
    version: str
    reason: str

    @property
    def is_file(self) -> bool:
        return Path(self.origin).is_absolute()


def load_entry(entry: EntryPoint) -> list[Plugin] | list[Broken]:
    origin, version = (entry.dist.name, entry.dist.version) if entry.dist else ("", "")
    try:
        return list(_offered_by(entry.load(), entry.value, origin, version, entry.name))
    except FAILURES as error:
        return [Broken(entry.name, entry.value, origin, version, blame(error, entry.value.partition(":")[0]))]


def load_file(file: Path) -> list[Plugin] | list[Broken]:
    """Run the file as it is now. Python's own cache would miss an edit made within the second."""
    try:
        source = file.read_bytes()
    except OSError as error:
        raise UsageError(
            f"the plugin file {file} cannot be read ({error.strerror}); give a path that every worker can open"
        ) from None
    version = digest(source)
    # Named apart, so that it hides no library, and a lasting worker never serves an earlier edit.
    name = f"scip_spot_file_{digest(bytes(file) + source)}"
    try:
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = str(file)
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        return list(_offered_by(sys.modules[name], file.stem, str(file), version, None))
    except BaseException as error:
        sys.modules.pop(name, None)
        if not isinstance(error, FAILURES):
            raise
        return [Broken(str(file), file.stem, str(file), version, blame(error, name))]


def revision_of(plugin: Plugin) -> str:
    """Text that changes with the plugin's code. Empty for bundled plugins, which `vocabulary.REVISION` covers."""
    if plugin.entry is None:
        return f"file {plugin.version}"
    if plugin.origin == OURS:
        return ""
    # An editable install keeps its version through every edit.
    package = sys.modules[plugin.factory.__module__.partition(".")[0]]
    return f"{plugin.origin} {plugin.version} {_source_digest(package)}"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


@cache  # A process goes on running the code that it imported, whatever becomes of the files.
def _source_digest(package: ModuleType) -> str:
    files = [file for folder in getattr(package, "__path__", ()) for file in sorted(Path(folder).rglob("*.py"))]
    files = files or [Path(str(package.__file__))]
    return digest(b"\0".join(file.read_bytes() for file in files if file.is_file()))


def _offered_by(offerer: object, module: str, origin: str, version: str, entry: str | None) -> Iterator[Plugin]:
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(Hooks)
    manager.register(offerer, module)
    manager.check_pending()
    if not manager.get_hookcallers(offerer):
        raise TypeError(f"it has no function marked @hookimpl, such as {HOOKS['detector']}")
    for kind, hook in HOOKS.items():
        for offer in getattr(manager.hook, hook)():
            for factory in offer:
                check_class(kind, factory)
                summary = cleandoc(factory.__doc__ or "").partition("\n")[0]
                yield Plugin(kind, factory.name, module, origin, version, entry, summary, options_of(factory), factory)


def check_class(kind: str, factory: object) -> None:
    if not (isinstance(factory, type) and is_dataclass(factory)):
        raise TypeError(f"the {kind} {factory!r} is not a dataclass type")
    missing = [name for name in ("name", *METHODS[kind]) if not hasattr(factory, name)]
    if missing:
        raise TypeError(f"the {kind} {factory.__name__} lacks {', '.join(missing)}")
    if not isinstance(getattr(factory, "name", None), str):
        raise TypeError(f"the name of the {kind} {factory.__name__} is not text")
