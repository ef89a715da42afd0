"""The exceptions, one for each status of the C libraries."""


class Error(Exception):
    """The base of all that Dunnage raises. The message says what is wrong, where, and the remedy."""


class InputError(Error, ValueError):
    """A value, or a file's contents."""


class LimitError(InputError):
    """The input is too large."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class OutOfMemoryError(Error, MemoryError):
    """Memory ran out."""


class CancelledError(Error):
    """The progress function returned False."""


class DeviceError(Error, RuntimeError):
    """There is no usable GPU, or it failed."""


class InternalError(Error):
    """A fault in Dunnage or its installation."""


class InputWarning(UserWarning):
    """The input was taken, but may not be what was meant."""


def require_known(version: object, newest: int, what: object) -> None:
    """Refuse something stored by a later release."""
    if isinstance(version, int) and version > newest:
        fault = f"version {version} is newer than this Dunnage, which reads up to {newest}"
        raise InputError(f"{what}: {fault}; update Dunnage")
