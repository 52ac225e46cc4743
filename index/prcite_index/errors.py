"""The errors that a user can mend. The command line and Discord show their message and no traceback."""


class PrciteError(Exception):
    """Something failed for a reason that the message explains."""


class Unreadable(PrciteError):
    """A file or a row is damaged, or past a limit."""


class TimedOut(PrciteError):
    """Git was stopped at a question's time limit."""


class NotAPullRequest(PrciteError):
    """The input is whole, but is about something else."""


class ModelUnavailable(PrciteError):
    """The embedding model cannot be loaded."""


class Crashed(PrciteError):
    """A child process ended without a result."""


class Hung(Crashed):
    """A child process made no progress, and was killed."""


class EmptyIndex(PrciteError):
    """Nothing has been indexed yet."""
