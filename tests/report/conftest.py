import csv

import pytest
import yaml

from tests.studies import run_in_process, tiny_config, write_tiny

AWKWARD = ["<script>", "=1+1", "50%_off", "東京", "$x^$"]
AWKWARD_CONCEPT = "$\\sun^ <b>東京</b>$"


def edit_images(collection, change):
    """Rewrite each row of a collection's images.csv."""
    with (collection / "images.csv").open(encoding="utf-8", newline="") as file:
        rows = [row | change(row) for row in csv.DictReader(file)]
    with (collection / "images.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture(scope="session")
def awkward_study(tmp_path_factory):
    """The folder, settings and plan of a finished study with awkward words and an untrainable concept."""
    folder = tmp_path_factory.mktemp("awkward")
    write_tiny(folder, concepts=5)
    edit_images(folder / "tiny", lambda row: {"tags": " ".join([row["tags"], *AWKWARD])})
    concepts = yaml.safe_load((folder / "tiny/concepts.yaml").read_bytes())
    concepts = {"=1+1": ["unheard", "<b>"], AWKWARD_CONCEPT: ["sun", "sunny"], **concepts}
    (folder / "tiny/concepts.yaml").write_text(yaml.safe_dump(concepts, sort_keys=False))
    config = tiny_config(svm={"kernels": ["linear"]})
    return folder, config, run_in_process(folder, config)[0]
