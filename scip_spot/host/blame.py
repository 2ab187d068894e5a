"""Saying what a plugin raised, and where."""

from traceback import walk_tb

FAILURES = (Exception, SystemExit)  # A stranger's code can raise anything; only Ctrl-C is the user's.


def blame(error: BaseException, module: str) -> str:
    """One line: the error, and the last line of the module's own package that it passed through."""
    package = module.partition(".")[0]
    places = [
        (frame.f_code.co_filename, line)
        for frame, line in walk_tb(error.__traceback__)
        if str(frame.f_globals.get("__name__")).partition(".")[0] == package
    ]
    cause = str(error)
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        cause, places = error.msg, [(error.filename, error.lineno)]
    what = " ".join(f"{type(error).__name__}: {cause}".split()).rstrip(":.")
    return "{}, at {}:{}".format(what, *places[-1]) if places else what
