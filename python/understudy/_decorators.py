"""Pickles what the decorators of `functools` make in a script, which cloudpickle cannot."""

import functools
import operator
import sys
import types
from typing import Any

_CACHED_FUNCTION = type(functools.cache(len))
_HEAP_TYPE = 1 << 9


def is_importable(definition: Any) -> bool:
    if isinstance(definition, type) and not definition.__flags__ & _HEAP_TYPE:
        return True
    try:
        found = operator.attrgetter(definition.__qualname__)(sys.modules[definition.__module__])
    except (AttributeError, KeyError):
        return False
    return found is definition and definition.__module__ != "__main__"


def _cached_function(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _cached_property(function: Any, name: str) -> Any:
    made = functools.cached_property(function)
    made.attrname = name
    return made


def _dispatching_function(registry: dict[type, Any]) -> Any:
    made = functools.singledispatch(registry[object])
    for type_, function in registry.items():
        made.register(type_, function)
    return made


def reduce(value: Any) -> tuple[Any, ...] | None:
    if type(value) is functools.cached_property:
        return _cached_property, (value.func, value.attrname)
    if type(value) is _CACHED_FUNCTION and not is_importable(value):
        return _cached_function, (value.__wrapped__, value.cache_parameters())
    dispatches = (
        type(value) is types.FunctionType and {"dispatch", "registry"} <= vars(value).keys()
    )
    if dispatches and not is_importable(value):
        return _dispatching_function, (dict(value.registry),)
    return None
