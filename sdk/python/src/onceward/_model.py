"""Typed attributes over the server's JSON."""

import re
from collections.abc import Callable
from datetime import datetime
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, Literal, Union, get_args, get_origin, get_type_hints

Decoder = Callable[[Any], Any]


class Model:
    """An object that the server sent. Each attribute is the key of the same name in camelCase, or None without one.

    Nothing is validated, so what a newer server adds breaks nothing, and stays in `raw`.
    """

    def __init__(self, raw: dict[str, Any]) -> None:
        self.raw = raw
        """The JSON as it came, to store or to send on to a browser."""

    if not TYPE_CHECKING:  # or a type checker would allow any name

        def __getattr__(self, name: str) -> object:
            if name not in _fields(type(self)):
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}", name=name, obj=self)
            key, decode = _fields(type(self))[name]
            value = self.raw.get(key)
            return None if value is None else decode(value)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_fields(type(self))]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and (type(self), self.raw) == (type(other), other.raw)

    def __repr__(self) -> str:
        secret = {"token", "key", "code"} if type(self).__name__ in _CREDENTIALS else set()
        shown = (name for name, (key, _) in _fields(type(self)).items() if key in self.raw.keys() - secret)
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"


# A repr ends up in logs, so these leave their credential out of it.
_CREDENTIALS = {"Session", "Key", "Pairing"}


def camel_case(name: str) -> str:
    """Return the API's spelling of a Python name."""
    return re.sub(r"(?<=.)_([a-z]?)", lambda match: match[1].upper(), name)


_FIELDS: dict[type[Model], dict[str, tuple[str, Decoder]]] = {}


def _fields(model: type[Model]) -> dict[str, tuple[str, Decoder]]:
    """Return each attribute's key and decoder. They are worked out at first use, which keeps the import quick."""
    if model not in _FIELDS:
        _FIELDS[model] = {name: (camel_case(name), decoder(kind)) for name, kind in get_type_hints(model).items()}
    return _FIELDS[model]


def decoder(kind: object, otherwise: type[Model] | None = None) -> Decoder:
    """Return what turns JSON into a type. `otherwise` takes an object that fits no member of a union."""
    if isinstance(kind, type) and issubclass(kind, Model):
        return kind
    if kind is datetime:
        return datetime.fromisoformat
    members = [member for member in get_args(kind) if member is not NoneType]
    if get_origin(kind) is list:
        decode = decoder(members[0])
        return lambda items: [decode(item) for item in items]
    if get_origin(kind) in (Union, UnionType):
        return decoder(members[0]) if len(members) == 1 else _union_decoder(members, otherwise)
    return lambda value: value


def _union_decoder(members: list[type[Model]], otherwise: type[Model] | None) -> Decoder:
    """Choose a member by the key that has a single possible value in each."""
    constants = [
        {name: get_args(kind) for name, kind in get_type_hints(member).items() if get_origin(kind) is Literal}
        for member in members
    ]
    tag = next(name for name in constants[0] if all(len(each.get(name, ())) == 1 for each in constants))
    by_value = {each[tag][0]: member for each, member in zip(constants, members, strict=True)}

    def decode(raw: dict[str, Any]) -> Model:
        member = by_value.get(raw[tag], otherwise)
        if member is None:
            raise ValueError(f"this version of the package does not know the {tag} {raw[tag]!r}; upgrade it")
        return member(raw)

    return decode
