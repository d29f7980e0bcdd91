import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import chemclass as cc
from chemclass.cli import main
from chemclass.models.catalog import estimators

X, CODES = load_wine(return_X_y=True, as_frame=True)
NAMES = pd.Series(np.array(["Barolo", "Grignolino", "Barbera"])[CODES])
STORED = sorted(Path(__file__).parent.glob("models_v*/*.chemclass"))


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "wine.chemclass"
    cc.save_model(cc.PLSDA(3, row_treatment=["impute", "msc"]).fit(X[::2], NAMES[::2]), path)
    return path


def rewrite(path, changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()} | changes
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("y", [NAMES, CODES.to_numpy()], ids=["text", "numbers"])
@pytest.mark.parametrize("method", estimators())
def test_every_estimator_survives_saving(method, y, tmp_path):
    model = estimators()[method](row_treatment=("impute", "log10"))
    y = np.where(CODES > 1, y[0], y) if method == "oplsda" else y
    cc.save_model(model.fit(X[::2], y[::2]), tmp_path / "model")
    loaded = cc.load_model(tmp_path / "model")
    assert (type(loaded), loaded.get_params()) == (type(model), model.get_params())
    pd.testing.assert_frame_equal(*(cc.prediction_table(m, X[1::2]) for m in (loaded, model)))
    assert cc.evaluate(loaded, X[::2], y[::2]).kind == "training"
    np.testing.assert_allclose(loaded.responses(X.iloc[:, ::-1]), model.responses(X))


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_stored_files_predict_as_when_they_were_written(path):
    model = cc.load_model(path)
    table = cc.prediction_table(model, X[1::12][cc.as_model(model).variables_ or list(X)])
    expected = pd.read_csv(path.with_suffix(".csv"), index_col="id", keep_default_na=False)
    assert table["class"].fillna("").tolist() == expected["class"].tolist()
    numbers = expected.columns[2:]
    np.testing.assert_allclose(
        table[numbers].astype(float), expected[numbers].astype(float), atol=1e-9
    )


def test_predicting_numbered_classes_gives_no_warning(tmp_path, capsys):
    cc.save_model(cc.KNN().fit(X, CODES), tmp_path / "model")
    X[::9].to_csv(tmp_path / "new.csv", index=False)
    assert main(["predict", str(tmp_path / "model"), str(tmp_path / "new.csv")]) == 0
    assert capsys.readouterr().err == ""


def test_notes_stay_with_the_model(saved):
    cc.save_model(cc.load_model(saved), saved, ["Left out: wine 3."])
    cc.save_model(cc.load_model(saved), saved)
    assert cc.load_model(saved).notes_ == ("Left out: wine 3.",)


def test_a_newer_format_asks_for_an_upgrade(saved):
    index = json.loads(zipfile.Path(saved, "model.json").read_text())
    rewrite(saved, {"model.json": json.dumps(index | {"version": 3})})
    with pytest.raises(ValueError, match=r"version 3.*Upgrade"):
        cc.load_model(saved)


def test_a_pickled_array_is_not_opened(saved):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    rewrite(saved, {"0.npy": pickled.getvalue()})
    with pytest.raises(ValueError, match="allow_pickle=False"):
        cc.load_model(saved)


def test_a_damaged_file_gives_one_line_or_the_same_model(saved):
    content, rng = saved.read_bytes(), np.random.default_rng(0)
    expected, refused = cc.load_model(saved).responses(X), 0
    for turn in range(300):
        place = rng.integers(len(content))
        rest = rng.bytes(3) + content[place + 3 :] if turn % 3 else b""
        saved.write_bytes(content[:place] + rest)
        try:
            np.testing.assert_array_equal(cc.load_model(saved).responses(X), expected)
        except ValueError as error:
            assert saved.name in str(error) and "\n" not in str(error)
            refused += 1
    assert refused > 200


@pytest.mark.parametrize(
    "model", [cc.PLSDA(), make_pipeline(StandardScaler(), cc.PLSDA()).fit(X, NAMES)]
)
def test_what_cannot_be_saved_leaves_the_old_file(saved, model):
    before = saved.read_bytes()
    with pytest.raises((TypeError, ValueError), match=r"not fitted|cannot hold a StandardScaler"):
        cc.save_model(model, saved)
    assert saved.read_bytes() == before
