"""Comparing a project's reviewed matches with an older revision."""

from collections.abc import Callable, Sequence
from pathlib import Path

from scip_spot.drawings.inputs import is_same
from scip_spot.errors import UsageError
from scip_spot.progress import Progress, ignore
from scip_spot.project.work import ProjectWork
from scip_spot.reports.output import Output
from scip_spot.revisions.change_files import plan_files
from scip_spot.revisions.comparing import compare
from scip_spot.revisions.records import Comparison
from scip_spot.revisions.sides import open_revisions


def compare_project(
    work: ProjectWork,
    old: Sequence[str],
    progress: Callable[[Progress], None],
    notice: Callable[[str], None],
    jobs: int | None,
) -> Comparison:
    work.refresh()
    new, saved = new_files(work, old), work.examples()
    reviewed = work.result([sheet for sheet in work.sheets() if sheet.file in new])
    if not any(page.searched for page in reviewed.pages):
        raise UsageError("no sheet has been searched for every symbol yet; search first")
    examples = [example for example, _ in work.placed(saved)]
    return compare(
        *(old, new, [example for example in examples if example.name]),
        look_alikes=[example for example in examples if not example.name],
        reviewed=reviewed,
        password=work.opener.passwords,
        settings=work.settings,
        jobs=jobs,
        progress=progress,
        notice=notice,
    )


def export_changes(work: ProjectWork, old: Sequence[str], comparison: Comparison, output: Output) -> list[Path]:
    new = new_files(work, old)
    revisions, names = open_revisions(old, new, work.opener, ignore), [each.symbol for each in comparison.quantities]
    files = plan_files(output, new, revisions, work.opener, names, read_too=work.inputs())
    files.write(comparison, ignore)
    return list(files.delivery.written.values())


def new_files(work: ProjectWork, old: Sequence[str]) -> list[str]:
    """The project's drawings. One that was carried on from the old revision would only be paired with itself."""
    if not old:
        raise UsageError("there is no old revision; start the review with --against OLD")
    files = dict.fromkeys(sheet.file for sheet in work.sheets())
    if not (new := [file for file in files if not any(is_same(file, other) for other in old)]):
        raise UsageError("every drawing is part of the old revision too; review the new one, with --against the old")
    return new
