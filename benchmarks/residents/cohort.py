"""Makes the cohort of average faces that recognition's distances are normalised by.

python -m benchmarks residents cohort
"""

import csv

import cv2
import numpy as np
from sklearn.cluster import KMeans

from affect_node import Settings
from affect_node.residents.distance import COHORT_FILE
from affect_node.residents.portraits import Portraits
from benchmarks.scenes.staging import DATA

_CLUSTERS = 32
_FEWEST_FACES = 8  # so that no average is anyone's face


def fairface(half):
    """Rows and pictures. Half 0 makes the cohort, and half 1 is scored."""
    folder = DATA / "faces/fairface"
    with (folder / "labels.csv").open() as labels:
        rows = sorted(csv.DictReader(labels), key=lambda row: row["path"])
    for row in rows[half::2]:
        face = cv2.resize(cv2.imread(str(folder / row["path"])), (140, 140), None, 0, 0, 3)
        yield row, cv2.copyMakeBorder(face, 40, 40, 40, 40, cv2.BORDER_REPLICATE)


def main():
    portraits = Portraits(Settings(), crop_size=48)
    found = (portraits.of_picture(picture, 0.0, True) for _, picture in fairface(0))
    faces = [face.view for face in found if face and face.view is not None]
    clusters = KMeans(_CLUSTERS, n_init=10, random_state=0).fit(faces)
    centres = clusters.cluster_centers_[np.bincount(clusters.labels_) >= _FEWEST_FACES]
    np.save(COHORT_FILE, centres.astype(np.float32))
    print(f"{len(centres)} averages of {len(faces)} faces are in {COHORT_FILE}")


if __name__ == "__main__":
    main()
