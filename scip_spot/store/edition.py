"""All that a stored page depends on besides its drawing. A store holds pages of one edition only."""

import hashlib
import sqlite3
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from scip_spot.host.guards import revision_note
from scip_spot.host.protocols import Model, Pipeline
from scip_spot.spotting.describe import vocabulary
from scip_spot.store.arrays import UNPACK_ERRORS, pack, unpack
from scip_spot.store.database import StoreError, damaged

READING_REVISION = 4  # raise it when a drawing would give other ink, text or strokes
REVISION = f"{READING_REVISION}.{vocabulary.REVISION}"


@dataclass(frozen=True, eq=False)
class Edition:
    """`plugins` spells out the pipeline's options. A `trained` model was learnt from the user's drawings."""

    revision: str
    plugins: str
    trained: bool
    model: Model = field(repr=False)

    @cached_property
    def key(self) -> str:
        digest = hashlib.sha256(f"{self.revision} {self.plugins}".encode())
        for name, array in sorted(self.model.items()):
            digest.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
        return digest.hexdigest()

    @property
    def has_current_words(self) -> bool:
        """Whether its model still means what it did. A change to how pages are read does not touch it."""
        return self.revision.partition(".")[2] == str(vocabulary.REVISION)

    def suits(self, pipeline: Pipeline) -> bool:
        """Whether its model is one for this pipeline."""
        return self.has_current_words and self.plugins == spell_out(pipeline)


def spell_out(pipeline: Pipeline) -> str:
    """Only ever compared: a store does not choose or load a plugin."""
    plugins = pipeline.detector, pipeline.descriptor, pipeline.index
    return ", ".join(f"{each.name}: {each!r}{revision_note(each)}" for each in plugins)


def read_edition(database: sqlite3.Connection, folder: Path) -> Edition | None:
    row = database.execute("SELECT revision, plugins, trained, model FROM edition").fetchone()
    try:
        return Edition(row[0], row[1], bool(row[2]), unpack(row[3])) if row else None
    except UNPACK_ERRORS as error:
        raise damaged(folder, error) from error


def save_edition(database: sqlite3.Connection, edition: Edition) -> None:
    """Make this the store's edition, dropping the pages of any other."""
    if not _is_current(database, edition.key):
        database.execute("DELETE FROM pages")
        database.execute("DELETE FROM edition")
        values = edition.key, edition.revision, edition.plugins, edition.trained, pack(edition.model)
        database.execute("INSERT INTO edition VALUES (?, ?, ?, ?, ?)", values)


def check_current(database: sqlite3.Connection, folder: Path, key: str) -> None:
    if not _is_current(database, key):
        raise StoreError(f"{folder}: another run has given the store other settings or another vocabulary; run again")


def _is_current(database: sqlite3.Connection, key: str) -> bool:
    return database.execute("SELECT 1 FROM edition WHERE key = ?", [key]).fetchone() is not None
