"""The `download` command."""

import click

from vaultdream.cli import terminal
from vaultdream.cli.options import json_option
from vaultdream.errors import VaultdreamError


@click.command(epilog="Example: vaultdream download --dry-run")
@click.option("--dry-run", is_flag=True, help="Show what is missing and its size, and download nothing.")
@json_option
def download(dry_run: bool, as_json: bool) -> None:
    """Fetch the models of the semantic extra.

    The size of each is shown first. A model that the settings turn off, or name a folder for, is left out.
    """
    from vaultdream import semantic, settings
    from vaultdream.semantic.downloads import ENTAILMENT, SEARCH

    chosen = settings.load(settings.config_folder(), project="")
    models = [model for model in (SEARCH, ENTAILMENT) if chosen.semantic and not getattr(chosen, model.setting)]
    if models and not semantic.is_installed():
        raise VaultdreamError("Nothing was downloaded. Install vaultdream with its `semantic` extra first.")
    for model in models:
        if not dry_run:
            model.download(lambda size: terminal.say(size, error=True))
        if not as_json:
            state = "is on this machine" if model.is_downloaded() else "would be downloaded"
            terminal.say(f"The {model.purpose} model, {model.name} (about {model.megabytes} MB), {state}.")
    if as_json:
        from vaultdream.cli.output.setup import Download, LocalModel

        listed = [
            LocalModel(name=model.name, megabytes=model.megabytes, downloaded=model.is_downloaded()) for model in models
        ]
        terminal.print_json(Download(dry_run=dry_run, models=listed))
    elif not models:
        terminal.say("There is nothing to download: the settings turn the models off, or name a folder for each.")
