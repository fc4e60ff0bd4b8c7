import csv
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsvm.data.collection.images import read_images
from tagsvm.errors import InputError

CLEAN = "id,split,tags,labels\n007,train,nan café,dog\nb,test,null,\n"
EXPECTED = [("007", False, ["café", "nan"], ["dog"]), ("b", True, ["null"], [])]


def read(folder, content):
    (folder / "images.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_images(folder)


def rows(images):
    return [
        (image_id, images.is_test[row], images.tags.words(row), images.labels.words(row))
        for row, image_id in enumerate(images.ids)
    ]


SAVED = {
    "clean": CLEAN,
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "letter case": CLEAN.replace("id,split,tags", "ID,Split,Tags")
    .replace("test", "Test")
    .replace("dog", "Dog"),
    "title": 'sep=;\nMy "best photos, 2024;;\n\n' + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\nb", "\n\n  \n,,,\nb") + ",,,\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "short rows and default split": "id,tags,split,labels\n007,nan café,,dog\nb,null,test",
    "other columns": 'url,labels,tags,"ID",split,\nx,dog,"nan,café; nan",007,train,\ny,,null,b,test,\n',
    "commas within semicolons": "id;split;tags;labels\n007;train;nan, café;dog\nb;test;null;\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_tables_read_alike_however_they_were_saved(tmp_path, form):
    assert rows(read(tmp_path, SAVED[form])) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title\nid,tags\na,x\n\na,y\n", "line 5: the id 'a' is already on line 3"),
        ("id,tags,split\na,x,val\n", "line 2: the split 'val' is unknown"),
        ("id,tags\n,dog\n", "line 2: the id is empty"),
        ("id,tags\na,dog,puppy\n", "line 2: the row has 3 cells"),
        ("id,tags,\na,dog,puppy,pet\n", "line 2: the row has 4 cells"),
        ('id,tags\na,"dog\nb,cat\n', "line 2: a cell's quotes"),
        ("id,tags,Tags\na,b,c\n", "two columns named 'tags'"),
        ("name,tags\na,b\n", "columns id and tags"),
        ("", "columns id and tags"),
        ("id,tags\n", "lists no images"),
        ("id,tags\na,café\n".encode("cp1252"), "CSV UTF-8"),
        ("id,tags\na,dog\n".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_faults_name_the_file_and_place(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"images\.csv.*{message}"):
        read(tmp_path, content)


def test_a_split_is_labelled_if_any_of_its_rows_is(tmp_path):
    images = read(tmp_path, "id,tags,split,labels\na,,train,\nb,,test,dog\nc,,test,\n")
    assert images.is_labelled.tolist() == [False, True, True]


def test_generated_collections_are_marked(tmp_path):
    assert read(tmp_path, CLEAN).origin == "collection"
    (tmp_path / "GENERATED.json").write_text("{}")
    assert read_images(tmp_path).origin == "generated"


def test_paths_that_are_no_collection(tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        read_images(tmp_path / "absent")
    with pytest.raises(InputError, match="holds no pictures"):
        read_images(tmp_path)
    read(tmp_path, CLEAN)
    with pytest.raises(InputError, match="Give a folder, such as"):
        read_images(tmp_path / "images.csv")


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    st.dictionaries(st.text('07aé",;', min_size=1), st.sets(st.text("ab\"'é犬", min_size=1)), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([" ", ",", "; ", "\n"]),
)
def test_whatever_a_csv_writer_saves_is_read_back(tmp_path_factory, photos, separator, between):
    folder = tmp_path_factory.mktemp("table")
    with (folder / "images.csv").open("w", encoding="utf-8", newline="") as file:
        cells = [(image_id, between.join(tags)) for image_id, tags in photos.items()]
        csv.writer(file, delimiter=separator).writerows([("id", "tags"), *cells])
    assert rows(read_images(folder)) == [(key, False, sorted(tags), []) for key, tags in photos.items()]


@pytest.mark.parametrize(("module", "heavy"), [("layout", "numpy"), ("concepts", "numpy"), ("images", "PIL")])
def test_modules_start_without_heavy_imports(module, heavy):
    code = (
        f"import sys, tagsvm.data.collection.{module}; assert not {{'{heavy}', 'pandas'}} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_real_collection(real_data):
    images = read_images(real_data / "mirflickr-10k")
    assert (len(images.ids), images.is_test.sum(), len(images.labels.vocabulary)) == (8460, 3000, 14)
