"""Make a command from a function that reads one input."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import partial
from typing import Annotated, Any, get_args

import typer

from wellposed.cli.job import Job
from wellposed.cli.options import Solving, Writing
from wellposed.cli.runner import Request, run
from wellposed.cli.sources import Sources

_PLACES = ("output", "suffix", "report", "json", "workers", "scheduler")


def _words(context: typer.Context, data: str) -> list[str]:
    """The command line for one of the inputs, less its outputs."""

    def parts() -> Iterator[str]:
        for parameter in context.command.params:
            value = data if parameter.name == "data" else context.params[str(parameter.name)]
            if parameter.param_type_name == "argument":
                yield str(value)
            elif parameter.name in _PLACES or value == parameter.default:
                continue
            else:
                yield from [parameter.opts[0]] + [str(value)] * (value is not True)

    return ["wellposed", str(context.info_name), *parts()]


def command(reader: Callable[..., Job]) -> Callable[..., None]:
    """The command with the reader's own parameters and the shared ones, for many inputs.

    The reader's parameter `data` is one input's `Sources`, annotated with a Typer argument.
    """

    def invoke(context: typer.Context, data: list[str], **own: Any) -> None:
        named = [*data, *(value for value in own.values() if isinstance(value, str))]
        writing = Writing(**{field.name: own.pop(field.name) for field in fields(Writing)})
        solving = Solving(**{field.name: own.pop(field.name) for field in fields(Solving)})
        read = partial(reader, **own)
        asides = solving.noise, solving.background, solving.ignore
        requests = [
            Request(read, Sources(one, asides, writing.streamed), solving, _words(context, one))
            for one in data
        ]
        raise typer.Exit(run(requests, writing, named))

    kind = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter("context", kind, annotation=typer.Context)]
    for declared in (reader, Writing, Solving):
        for parameter in inspect.signature(declared).parameters.values():
            annotation: Any = parameter.annotation
            if parameter.name == "data":
                annotation = Annotated[list[str], get_args(annotation)[1]]
            parameters.append(parameter.replace(kind=kind, annotation=annotation))
    invoke.__name__, invoke.__doc__ = reader.__name__, reader.__doc__
    invoke.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    vars(invoke)["__signature__"] = inspect.Signature(parameters)
    return invoke
