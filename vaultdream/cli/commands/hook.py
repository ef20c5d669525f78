"""`hook`, which the agent runs. It never fails a session, and prints nothing into it."""

import click


@click.command(
    hidden=True,
    context_settings={"ignore_unknown_options": True, "allow_extra_args": True},
    epilog="""Example: echo '{"hook_event_name": "Stop"}' | vaultdream hook""",
)
@click.pass_context
def hook(context: click.Context) -> None:
    """Take a Claude Code hook event on stdin, and sync in the background."""
    from vaultdream.background.hook import run

    run(context.args)
