"""Lists commands' flags and JSON keys, in the form of `released/interface.json`."""

import typer

from combobot.cli.main import build_app


def flags(words):
    """The options and arguments of a command such as "bot train depth"."""
    command = typer.main.get_command(build_app())
    for word in words.split()[1:]:
        command = command.commands[word]
    return {flag for one in command.params for flag in one.opts + one.secondary_opts}


def json_keys(value, path=""):
    """The dotted path of every key. The items of a list share their paths."""
    if isinstance(value, list):
        return {key for item in value for key in json_keys(item, path)}
    if not isinstance(value, dict):
        return set()
    inner = (json_keys(item, f"{path}{key}.") for key, item in value.items())
    return {f"{path}{key}" for key in value}.union(*inner)
