"""The one exception that the commands print as a message instead of a traceback."""


class InputError(ValueError):
    """A file, an id or a setting is wrong, and the message says how to put it right."""
