"""`affect state`."""

from typing import Annotated

import typer

from affect_node.cli.options import Assignments, ParamsFile
from affect_node.cli.residents import StateFolder, editor

app = typer.Typer(no_args_is_help=True, help="Look at, undo or erase what a node has learned.")


@app.command("list")
def list_versions(
    state: StateFolder = None, params: ParamsFile = None, assignments: Assignments = None
) -> None:
    """Show the versions, and the latest rounds."""
    print("\n".join(editor(state, params, assignments).history()))


@app.command()
def rollback(
    state: StateFolder = None, params: ParamsFile = None, assignments: Assignments = None
) -> None:
    """Go back one version. Lessons stay."""
    print(editor(state, params, assignments).roll_back())


@app.command()
def upgrade(
    state: StateFolder = None,
    residents: Annotated[
        list[str] | None,
        typer.Option("--resident", help="Move this one too, whose lessons must be taught again."),
    ] = None,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Move on to the present face model. Residents who have lessons keep the model of those."""
    print(editor(state, params, assignments).upgrade(residents or []))


@app.command()
def erase(
    state: StateFolder = None, params: ParamsFile = None, assignments: Assignments = None
) -> None:
    """Erase all that was learned, and every resident."""
    print(editor(state, params, assignments).erase())
