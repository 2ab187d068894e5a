"""`scip-spot plugins`"""

import scip_spot
from scip_spot.cli import flags, terminal
from scip_spot.host.loading import HOOKS
from scip_spot.host.registry import failure


def plugins(json: flags.Json = None, plugin_files: flags.Plugins = None) -> None:
    """List the plugins, with their origins, versions and options."""
    registry = scip_spot.plugins(json=json, plugin_files=plugin_files or ())
    rows = terminal.table("Kind", "Name", "Origin", "Version", "Options", "Summary")
    for plugin in sorted(registry.plugins, key=lambda plugin: list(HOOKS).index(plugin.kind)):
        options = " ".join(f"{option.name}={option.default}" for option in plugin.options)
        rows.add_row(plugin.kind, plugin.name, plugin.origin, plugin.version, options, plugin.summary)
    terminal.show(rows)
    for broken in registry.broken:
        terminal.say(f"Not listed: {failure(broken)}")
