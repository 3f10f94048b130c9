"""List the benchmarks, or run one, which prints its figures for the manual.

    python -m benchmarks [--busy] [SUBJECT [NAME [ARGUMENTS]]]

Run it from the repository's root, under scripts/isolated. Most read the data in ../shared/data.
With --busy, two other processes keep the processor busy meanwhile.
"""

import ast
import runpy
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from affect_node.support.child_process import mortal

FOLDER = Path(__file__).resolve().parent


def description(file):
    return ast.get_docstring(ast.parse(file.read_text()))


def catalogue():
    """Each benchmark's file by subject and name. A file that cannot be run is only a helper."""
    subjects = {}
    for file in sorted(FOLDER.glob("*/*.py")):
        if 'if __name__ == "__main__":' in file.read_text():
            subjects.setdefault(file.parent.name, {})[file.stem] = file
    return subjects


def listing(subjects):
    for subject, files in subjects.items():
        yield f"\n{subject}: {description(FOLDER / subject / '__init__.py')}"
        for name, file in files.items():
            yield f"  {name:<14}{description(file).splitlines()[0]}"


@contextmanager
def two_busy_processes():
    spin = mortal([sys.executable, "-c", "while True: pass"])
    with ExitStack() as held:
        for _ in range(2):
            held.callback(held.enter_context(subprocess.Popen(spin)).kill)
        yield


def main(subject=None, name=None, *arguments):
    subjects = catalogue()
    if subject in (None, "-h", "--help"):
        print(__doc__, "Add --help after a name for its arguments.", *listing(subjects), sep="\n")
    elif subject not in subjects:
        sys.exit(f"There is no subject '{subject}'. Choose from: {', '.join(subjects)}.")
    elif name in (None, "-h", "--help"):
        print(*listing({subject: subjects[subject]}), sep="\n")
    elif name not in subjects[subject]:
        sys.exit(f"There is no benchmark '{name}'. Choose from: {', '.join(subjects[subject])}.")
    elif "--help" in arguments and "import typer" not in subjects[subject][name].read_text():
        print(description(subjects[subject][name]))
    else:
        sys.path.append(str(FOLDER.parent / "test"))  # for the tests' robot, bags and commands
        sys.argv[1:] = arguments
        runpy.run_module(f"benchmarks.{subject}.{name}", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--busy"]:
        with two_busy_processes():
            main(*sys.argv[2:])
    else:
        main(*sys.argv[1:])
