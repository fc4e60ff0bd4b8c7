import numpy as np
import pytest

from tagsvm.data import libsvm
from tagsvm.data.libsvm import read_feature_lines, read_model
from tagsvm.errors import InputError
from tagsvm.method.svm.scoring import score

MODEL = """svm_type c_svc
kernel_type rbf
gamma 0.5
nr_class 2
total_sv 2
rho 0.25
label -1 1
nr_sv 1 1
SV
2 1:1 2:1
-2
"""


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "file.txt").write_bytes(text.encode())
        return path

    return save


def decision_values(path, x):
    kernel, vectors, model = read_model(path, x.shape[1])
    return score([model], kernel, vectors, x)[0]


@pytest.mark.parametrize("text", [MODEL, "\ufeff" + MODEL.replace("\n", " \r\n") + "\r\n"])
def test_a_hand_worked_model(saved, text):
    # The file's own value is 2 exp(-|x - (1, 1, 0)|²/2) - 2 exp(-|x|²/2) - 0.25, and favours label -1.
    expected = [2 - 2 * np.exp(-1) + 0.25, 2 * np.exp(-1.5) - 2 * np.exp(-0.5) + 0.25]
    x = np.array([[0, 0, 0], [1, 1, 1]], np.float32)
    assert decision_values(saved(text), x) == pytest.approx(expected, abs=1e-5)
    assert read_model(saved(text))[1].tolist() == [[1, 1], [0, 0]]


@pytest.mark.parametrize("options", ["-t 0", "-t 2 -g 0.3", "-t 2 -g 0.3 -b 1"])
@pytest.mark.parametrize("labels", [(1, -1), (-1, 1), (1, 0), (0, 1)])
def test_models_that_libsvm_wrote(tmp_path, options, labels):
    svmutil = pytest.importorskip("libsvm.svmutil")
    rng = np.random.default_rng(0)
    x = rng.random((120, 9)) * (rng.random((120, 9)) < 0.6)
    x[:80, -1] = 0
    positive = x[:, 0] + 0.1 * rng.standard_normal(120) > 0.3
    y = np.where(positive, 1, min(labels))
    first = np.argsort(y[:80] != labels[0], kind="stable")
    # LIBSVM now puts 1 before -1, whatever the data. Old versions did not: train with 0 and rename it.
    renamed = labels == (-1, 1)
    model = svmutil.svm_train(
        (np.maximum(y, 0) if renamed else y)[first].tolist(), x[first].tolist(), f"{options} -q"
    )
    svmutil.svm_save_model(str(path := tmp_path / "dog.model"), model)
    path.write_text(path.read_text().replace("label 0 1", "label -1 1") if renamed else path.read_text())
    assert f"label {labels[0]} {labels[1]}\n" in path.read_text()

    predicted, _, theirs = svmutil.svm_predict([], x[80:].tolist(), svmutil.svm_load_model(str(path)), "-q")
    ours = decision_values(path, x[80:].astype(np.float32))
    assert ours == pytest.approx(np.ravel(theirs) * (1 if labels[0] == 1 else -1), abs=1e-4)
    assert ((ours > 0) == (np.array(predicted) == 1)).all()
    assert ours[positive[80:]].mean() > ours[~positive[80:]].mean()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("c_svc", "epsilon_svr", "svm_type is epsilon_svr"),
        ("rbf", "polynomial", "kernel_type is rbf or linear"),
        ("nr_class 2", "nr_class 3", "nr_class is 3"),
        ("label -1 1", "label 2 3", "label 1 for the concept"),
        ("gamma 0.5", "", "'gamma' is missing"),
        ("gamma 0.5", "gamma -1", "file.txt: gamma"),
        ("rho 0.25", "rho nan", "'rho' is missing or damaged"),
        ("SV\n", "", "not a LIBSVM model"),
        ("-2\n", "", "holds 1 support vectors but declares 2"),
        ("-2\n", "-2 1:0.12", "cut short"),
        ("2:1", "2:", "line 10 is not a number and then"),
        ("1:1 2:1", "0:1 2:1", "line 10: the indices"),
        ("2:1", "4:1", "line 10 has index 4"),
    ],
)
def test_other_and_damaged_models(saved, old, new, message):
    with pytest.raises(InputError, match=message):
        read_model(saved(MODEL.replace(old, new)), 3)


@pytest.mark.parametrize("text", ["0 0 0 \r\n1.5 0 0 \r\n0\t2 -3e0\r\n\r\n", "1\n-1 1:1.5\n+1 2:2 3:-3"])
def test_feature_lines(saved, text, monkeypatch):
    monkeypatch.setattr(libsvm, "BLOCK_ROWS", 2)
    blocks = list(read_feature_lines(saved(text)))
    assert [block.tolist() for block in blocks] == [[[0, 0, 0], [1.5, 0, 0]], [[0, 2, -3]]]
    assert blocks[0].dtype == np.float32


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("1 2\n\n3 4\n", "line 2 is empty"),
        ("1 2\n3\n", "line 2 holds 1 numbers"),
        ("1 2\n3 nan\n", "line 2 holds something"),
        ("1 1:2\n1 2 3\n", "line 2 is not"),
    ],
)
def test_bad_feature_lines(saved, text, message):
    with pytest.raises(InputError, match=message):
        list(read_feature_lines(saved(text)))


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        read_model(tmp_path / "dog.model")
