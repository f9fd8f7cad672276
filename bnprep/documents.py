"""Checking a stored JSON document against its type, once, so that the code that uses it can trust it."""

import sys
from collections.abc import Callable
from typing import Annotated, Any

import msgspec

from bnprep.errors import BnprepError, DataError, shown

Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Finite = Annotated[float, msgspec.Meta(ge=-sys.float_info.max, le=sys.float_info.max)]


class Damage(Exception):
    """Parts of a document that contradict each other."""


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Damage(otherwise)


def typed[Document](document: object, kind: type[Document]) -> Document:
    try:
        return msgspec.convert(document, kind)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise Damage(str(error)) from error


def checked[Document](label: str, check: Callable[..., Document], *arguments: Any) -> Document:
    """Run a check, and name the file in its complaint. Any other exception is a bug of ours, and stays one."""
    try:
        return check(*arguments)
    except (Damage, BnprepError) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise DataError(f"{label} is damaged ({shown(cause, 200)}); run the command that wrote it again.") from error
