"""Describe what vaultdream offers to scripts, agents and templates, in a form that can be compared with a release's."""

import asyncio
import dataclasses
import inspect
import json
import os
import re
import sys
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from unittest import mock

import click
import jinja2
import mcp
import scenario

from vaultdream import api
from vaultdream.cli import main

RELEASED = Path(__file__).with_name("released")


def released(name):
    return json.loads((RELEASED / f"{name}.json").read_text(encoding="utf-8"))


def shape(value, path=""):
    """Return a line such as `.entries[].id: str` for every value, however deep."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {f"{path}: object"}.union(*(shape(inner, f"{path}.{key}") for key, inner in value.items()))
    if isinstance(value, str):
        return {f"{path}: str"}
    if isinstance(value, Iterable):
        return {f"{path}: list"}.union(*(shape(inner, f"{path}[]") for inner in value))
    return {f"{path}: {type(value).__name__}"}


def missing(old, new, free=(), path=""):
    """List what `old` has and `new` lacks. `new` may have more keys and items, and any value under a `free` key."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{path}.{key} is gone" for key in old if key not in new]
        kept = [key for key in old if key in new and key not in free]
        return gone + [loss for key in kept for loss in missing(old[key], new[key], free, f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list):
        losses = []
        for item in old:
            candidates = (missing(item, other, free, f"{path}[]") for other in new)
            losses += min(candidates, key=len, default=[f"{path} lacks {item!r}"])
        return losses
    return [] if (type(old), old) == (type(new), new) else [f"{path} was {old!r}, and is {new!r}"]


def outputs_and_template_variables(site):
    """Run the scenario. Return its JSON with paths and random ids masked, and the shape of what each template got."""
    variables, render = {}, jinja2.Template.render

    def recording(template, *arguments, **more):
        variables.setdefault(template.name, set()).update(shape(dict(*arguments, **more)))
        return render(template, *arguments, **more)

    with mock.patch.object(jinja2.Template, "render", recording):
        outputs = scenario.outputs(site)
    commits = (outputs["reflect commit"], outputs["reflect commit of a principle"], outputs["reflect"]["batches"][0])
    text = re.sub("|".join(commit["ids"][0] for commit in commits), "REFLECTION", json.dumps(outputs))
    (on_principle,) = (one for one in outputs["sync after an edit"]["proposals"] if one["pass"] == "promote")
    text = text.replace(on_principle["id"], "PROPOSAL")
    text = re.sub(r"\bc[0-9a-f]{7}\b", "CYCLE", re.sub(r"\bb-[0-9a-f]{12}\b", "BATCH", text))
    for path, name in ((site.root, "ROOT"), (Path(sys.prefix), "PYTHON")):
        text = text.replace(json.dumps(str(path))[1:-1], name)
    return json.loads(text), {name: sorted(lines) for name, lines in sorted(variables.items())}


def commands(command=main, name="vaultdream"):
    """Return the options and arguments of every command, by the words that run it."""
    context = click.Context(command)
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
    described = {flag: _parameter(option) for option in options for flag in option.opts + option.secondary_opts}
    described |= {f"argument {number}": _parameter(argument) for number, argument in enumerate(arguments, start=1)}
    found = {name: described}
    for inner in command.list_commands(context) if isinstance(command, click.Group) else ():
        found |= commands(command.get_command(context, inner), f"{name} {inner}")
    return found


def _parameter(parameter):
    return {
        "type": parameter.type.name,
        "choices": list(getattr(parameter.type, "choices", ())),
        "required": parameter.required,
        "repeats": parameter.multiple or parameter.nargs == -1,
    }


def python_api():
    """Return the signature of every public function and class."""
    described = {}
    for name in api.__all__:
        value = getattr(api, name)
        if inspect.isclass(value) and issubclass(value, Exception):
            described[name] = "exception"
            continue
        signature = inspect.signature(value)
        described[name] = {"returns": inspect.formatannotation(signature.return_annotation)}
        for position, parameter in enumerate(signature.parameters.values()):
            described[name][parameter.name] = {
                "position": None if parameter.kind is parameter.KEYWORD_ONLY else position,
                "type": inspect.formatannotation(parameter.annotation),
                "default": "required" if parameter.default is parameter.empty else repr(parameter.default),
            }
    return described


def mcp_tools():
    """Return each tool's schema, as a client gets it over stdio."""
    server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "vaultdream", "mcp"], env=dict(os.environ))

    async def listed():
        async with mcp.Client(server) as client:
            return (await client.list_tools()).tools

    return {
        tool.name: {"read_only": tool.annotations.read_only_hint, "schema": tool.input_schema}
        for tool in asyncio.run(listed())
    }


def settings(site):
    """Return every setting with its default, from the file that `init` writes."""
    (site.state / "settings.toml").unlink()
    site.run("init", "--yes", *site.folders)
    return tomllib.loads(re.sub(r"(?m)^# (?=\w+ = )", "", (site.state / "settings.toml").read_text(encoding="utf-8")))
