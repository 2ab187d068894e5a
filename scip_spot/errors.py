"""Expected failures. Each message is one line that names the cause and the remedy."""


class SpotError(Exception):
    """Base of every failure that the user can put right."""

    exit_status = 1


class UsageError(SpotError):
    """The request itself is wrong: an unknown option, a box off the page, a blank example."""

    exit_status = 2


class DrawingError(SpotError):
    """A file or page cannot be read."""


class OutputError(SpotError):
    """A result cannot, or must not, be written."""


class PluginError(SpotError):
    """A chosen plugin failed to load or broke its contract."""


class WorkerError(SpotError):
    """A worker process died, or the cluster cannot be used."""
