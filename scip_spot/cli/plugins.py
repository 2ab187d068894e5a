"""`scip-spot plugins`"""

from scip_spot import api
from scip_spot.cli import flags, terminal


def plugins(json: flags.Json = None) -> None:
    """List the installed plugins and their options."""
    registry = api.plugins(json=json)
    rows = terminal.table("Kind", "Name", "Options", "Summary")
    for plugin in registry.plugins:
        options = " ".join(f"{option.name}={option.default}" for option in plugin.options)
        rows.add_row(plugin.kind, plugin.name, options, plugin.summary)
    terminal.show(rows)
    for broken in registry.broken:
        terminal.say(f"The plugin {broken.name!r} ({broken.module}) failed to load: {broken.reason}")
