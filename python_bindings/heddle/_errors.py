"""The exception that Heddle raises."""


class HeddleError(Exception):
    """The text gives the user's file and line, the cause, and a remedy."""

    __module__ = "heddle"

    kind: str = "argument"
    """One of definition, schedule, bounds, argument, target, device, resource, file and internal."""


def error(kind: str, cause: str, remedy: str = "") -> HeddleError:
    made = HeddleError(f"{cause}\n{remedy}".rstrip())
    made.kind = kind
    return made
