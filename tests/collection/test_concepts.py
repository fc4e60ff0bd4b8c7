import pytest

from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.yamlfile import read_mapping
from tagsvm.errors import InputError


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "concepts.yaml").write_bytes(text.encode(encoding))
        return tmp_path / "concepts.yaml"

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_keep_their_types(saved, encoding):
    path = saved("a: &shared {n: 5}\r\nb: {<<: *shared, m: [café, true]}\r\n", encoding)
    assert read_mapping(path) == {"a": {"n": 5}, "b": {"n": 5, "m": ["café", True]}}


def test_a_file_of_comments_is_empty(saved):
    assert read_mapping(saved("---\n# nothing yet\n")) == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb:\n  c: 1\n  c: 2\n", "line 4: 'c' is already on line 3"),
        ("a: 1\nb: [1, 2\nc: 3\n", "line 3: this is not valid YAML.*from line 2"),
        ("a:\n\tb: 1\n", "line 2: this is not valid YAML"),
        ("a: 1\nb: café\n", "line 2: this is not plain UTF-8"),
        ("a: 2024-13-45\n", "quotes"),
        ("a: !!python/name:os.getcwd\n", "line 1"),
        ("- a\n", "key: value"),
    ],
)
def test_yaml_faults_name_the_line(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_mapping(saved(text, "cp1252"))


def test_a_no_break_space_is_named(saved):
    with pytest.raises(InputError, match="line 2 again: one is a no-break space"):
        read_mapping(saved("a: 1\nb:\xa02\nc: 3\n"))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.yaml cannot be read"):
        read_mapping(tmp_path / "absent.yaml")


def test_every_word_stays_text(saved):
    concepts = read_concepts(saved("no: [no, on, null, 007, 1.10]\n007: [2024-01-01]\n"))
    assert concepts == {"no": ["no", "on", "null", "007", "1.10"], "007": ["2024-01-01"]}


@pytest.mark.parametrize(
    "terms", ["[hot dog, wiener]", "hot dog, wiener", "\n- hot  dog\n- wiener\n- wiener"]
)
def test_ways_to_write_terms(saved, terms):
    assert read_concepts(saved(f"snack: {terms}\n")) == {"snack": ["hot dog", "wiener"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "names no concept"),
        ("dog:\n", "'dog' has no terms"),
        ("dog: {terms: [dog]}\n", "list of words"),
        ("dog: [dog]\nDog: [puppy]\n", "same concept"),
    ],
)
def test_bad_concepts(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_concepts(saved(text))
