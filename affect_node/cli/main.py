"""The `affect` command. Commands import their libraries when run, so that help is instant."""

import io
import os
import signal
import sys
from typing import Annotated

import typer

from affect_node.cli import models, residents, state
from affect_node.cli.analyze import analyze
from affect_node.cli.classify import classify
from affect_node.cli.demo import demo
from affect_node.cli.doctor import doctor
from affect_node.cli.evaluate_body import evaluate_body
from affect_node.cli.evaluate_face import evaluate_face
from affect_node.cli.evaluate_recordings import evaluate_recordings
from affect_node.cli.morph import morph
from affect_node.cli.summarize import summarize
from affect_node.cli.train_body import train_body
from affect_node.cli.train_face import train_face
from affect_node.cli.train_interactions import train_interactions
from affect_node.errors import AffectError
from affect_node.support.threads import start_with_one_thread


def _group(help_text: str) -> typer.Typer:
    return typer.Typer(no_args_is_help=True, add_completion=False, help=help_text)


train = _group("Train a model on labelled data.")
train.command("face")(train_face)
train.command("body")(train_body)
train.command("interactions")(train_interactions)

evaluate = _group("Score a model on labelled data.")
evaluate.command("face")(evaluate_face)
evaluate.command("body")(evaluate_body)
evaluate.command("recordings")(evaluate_recordings)

app = _group("See how people seem to feel, from their faces and bodies.")
app.command()(demo)
app.command()(analyze)
app.command()(summarize)
app.command()(doctor)
app.command()(classify)
app.command()(morph)
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")
app.add_typer(residents.app, name="residents")
app.add_typer(state.app, name="state")
app.add_typer(models.app, name="models")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("affect_node", version("affect_node"))
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _stop_as_on_ctrl_c(number: int) -> None:
    """So that a command clears up after itself. A signal that nohup ignores stays ignored."""
    if signal.getsignal(number) is signal.SIG_DFL:
        signal.signal(number, signal.default_int_handler)
        os.register_at_fork(after_in_child=lambda: signal.signal(number, signal.SIG_DFL))


def main() -> None:
    start_with_one_thread()
    _stop_as_on_ctrl_c(signal.SIGTERM)
    _stop_as_on_ctrl_c(signal.SIGHUP)
    if isinstance(sys.stdout, io.TextIOWrapper):  # whatever the locale, any name can be printed
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # we name what cannot be read ourselves
    try:
        # Not standalone, so that a mistyped option gets one line like any other mistake.
        sys.exit(typer.main.get_command(app)(prog_name="affect", standalone_mode=False))
    except typer.TyperException as error:
        sys.exit(f"affect: {error.format_message()}" if error.format_message() else 2)
    except (AffectError, OSError) as error:
        sys.exit(f"affect: {error}")
