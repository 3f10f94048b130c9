"""`affect residents`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from affect_node.cli.options import Assignments, ParamsFile

if TYPE_CHECKING:
    from affect_node.offline.residents import StateEditor

app = typer.Typer(no_args_is_help=True, help="Manage whom a robot remembers.")

Name = Annotated[str, typer.Argument(metavar="NAME")]
Inputs = Annotated[
    list[str], typer.Argument(metavar="INPUT...", help="Photographs or clips of that person alone.")
]
StateFolder = Annotated[
    Path | None,
    typer.Option("--state", file_okay=False, help="The state folder; by default, the node's."),
]


@app.command()
def add(
    name: Name,
    inputs: Inputs,
    state: StateFolder = None,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Remember someone, or add views of them."""
    print(editor(state, params, assignments).add(name, inputs))


@app.command()
def teach(
    name: Name,
    category: str,
    inputs: Inputs,
    state: StateFolder = None,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Teach how a resident looks when they feel CATEGORY."""
    print(editor(state, params, assignments).teach(name, category, inputs))


@app.command()
def unteach(
    name: Name,
    category: Annotated[str | None, typer.Argument()] = None,
    state: StateFolder = None,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Undo a resident's lessons: those of CATEGORY, or all."""
    print(editor(state, params, assignments).unteach(name, category))


@app.command()
def rename(
    old: str,
    new: str,
    state: StateFolder = None,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Give a resident another name. All that was learned of them stays."""
    print(editor(state, params, assignments).rename(old, new))


@app.command("list")
def list_residents(
    state: StateFolder = None, params: ParamsFile = None, assignments: Assignments = None
) -> None:
    """Show each resident's time seen, lessons and branches."""
    print("\n".join(editor(state, params, assignments).listing()) or "nobody is remembered")


@app.command()
def exclude(
    name: Name,
    state: StateFolder = None,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Leave a resident out of every output, and drop what was learned of them."""
    print(editor(state, params, assignments).exclude(name))


@app.command()
def forget(
    name: Name,
    state: StateFolder = None,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Remove all that is held of a resident, an opt-out too."""
    print(editor(state, params, assignments).forget(name))


@app.command()
def export(
    name: Name,
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False)],
    state: StateFolder = None,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Write all that is held of a resident to one file. It is biometric data."""
    print(editor(state, params, assignments).export(name, output))


@app.command("import")
def import_resident(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    replace: Annotated[
        bool, typer.Option("--replace", help="Take the place of a resident of that name.")
    ] = False,
    state: StateFolder = None,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Remember a resident who was exported."""
    print(editor(state, params, assignments).import_file(file, replace))


def editor(state: Path | None, params: Path | None, assignments: list[str] | None) -> "StateEditor":
    from affect_node.cli.parameter_files import read_settings
    from affect_node.offline.residents import StateEditor

    return StateEditor(read_settings(params, assignments or []), state)
