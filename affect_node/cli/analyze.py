"""`affect analyze`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from affect_node.cli.options import Assignments, ParamsFile


def analyze(
    inputs: Annotated[
        list[str],
        Argument(help="Images, folders, videos, rosbags, or a camera's index or rtsp:// URL."),
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .csv or .jsonl file; else CSV is printed.")
    ] = None,
    unsmoothed: Annotated[
        bool, Option("--unsmoothed", help="Add the latest reading of the face alone to the CSV.")
    ] = False,
    empty_frames: Annotated[
        bool, Option("--empty-frames", help="Give the CSV a row for a frame with nobody in it.")
    ] = False,
    crops: Annotated[
        bool, Option("--crops", help="The images are tight face crops; a sub-folder is a track.")
    ] = False,
    fps: Annotated[float, Option(min=0.001, max=1000, help="Images a second.")] = 10,
    state: Annotated[
        Path | None, Option(help="Recognise this folder's residents, and use what it has learned.")
    ] = None,
    learn: Annotated[bool, Option("--learn", help="Also learn, as the node would.")] = False,
    topic: Annotated[str | None, Option(help="The camera, if a rosbag has several.")] = None,
    overlay: Annotated[
        Path | None, Option(help="Draw on the frames: an .mp4 of all, or a .png of the last.")
    ] = None,
    plot: Annotated[
        Path | None, Option(help="Plot each person's valence and arousal: .png, .svg or .pdf.")
    ] = None,
    events: Annotated[
        Path | None, Option(help="Write the events, such as `arrived`: .csv or .jsonl.")
    ] = None,
    landmarks: Annotated[
        Path | None, Option(help="Write the points of each face's mesh: .csv or .jsonl.")
    ] = None,
    save_faces: Annotated[
        Path | None, Option(metavar="DIR", help="Save faces to label, for `train face`.")
    ] = None,
    save_skeletons: Annotated[
        Path | None, Option(metavar="DIR", help="Save skeletons to label, for `train body`.")
    ] = None,
    jobs: Annotated[
        int, Option("--jobs", "-j", min=0, max=1024, help="Recordings at a time; 0 is one a core.")
    ] = 1,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Hand the recordings to this Dask cluster.")
    ] = None,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Read recordings through the node's own pipeline."""
    from affect_node.cli.analyze_run import Destinations, run
    from affect_node.cli.parameter_files import read_settings
    from affect_node.offline.analysis import Analysis
    from affect_node.offline.outputs.tables import people_layout
    from affect_node.offline.recordings import find_recordings

    settings = read_settings(params, assignments or [])
    analysis = Analysis(
        settings,
        state,
        learn,
        crops,
        bool(save_faces),
        bool(save_skeletons),
        with_landmarks=bool(landmarks),
    )
    layout = people_layout(unsmoothed, empty_frames)
    destinations = Destinations(
        output, overlay, plot, save_faces, save_skeletons, events, landmarks, layout
    )
    recordings = find_recordings(inputs, crops, fps, topic)
    run(inputs, recordings, analysis, destinations, jobs, scheduler).conclude(
        settings.face_min_size
    )
