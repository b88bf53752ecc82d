"""Reports, errors, and functions as models."""

import ebb
import numpy as np
import pandas as pd
import pytest

SIGMA = {"schedule": "sigma", "prediction_type": "sample", "sigma_min": 0.002, "sigma_max": 80}


def test_compare_tells_good_rows_from_bad(people):
    frame = people[["region", "age", "income"]]
    assert ebb.compare(frame[:200], frame[200:], check=True).passes
    with pytest.raises(ebb.CheckError, match="the verdict is bad.*max_shape") as failure:
        ebb.compare(frame[:200], frame[200:].assign(income=frame.income * 2), check=True, max_shape=1)
    report = failure.value.report
    assert not report.passes and "income" in report.verdict and report.verdict in " ".join(repr(report).split())


def test_a_report_draws_itself_and_keeps_names_as_text(people):
    frame = people[["age", "income"]].rename(columns={"age": '"><b>age'})
    report = ebb.compare(frame[:200], frame[200:])
    assert "<svg" in report.html and "<b>age" not in report.html
    assert report._repr_html_().count("<") == 2


def test_a_sample_comes_with_its_report(people, tmp_path):
    frame, page = people[["region", "age", "income"]], tmp_path / "report.html"
    rows, report = ebb.sample_and_report(frame, 300, report=page, seed=1, quiet=True)
    assert report.figures["rows"] == [80, 300] and list(rows.dtypes) == list(frame.dtypes)
    assert page.read_text(encoding="utf-8") == report.html and "320 of the 400" in report.html
    assert f"{100 * (rows.region == 'east').mean():.1f}%" in report.html
    with pytest.raises(ebb.OptionError, match="single table"):
        ebb.sample_and_report({"people": frame, "again": frame})


def test_points_are_compared_with_their_law():
    assert ebb.compare("ring8", ebb.open("ring8").sample(300, seed=1)).passes


def test_inspect_takes_frames_files_and_models(people, model, tmp_path, monkeypatch):
    assert ebb.inspect(people, types={"age": "real"}).columns["age"]["kind"] == "real"
    assert sorted(ebb.inspect(model).columns["region"]["levels"]) == ["east", "north", "south"]
    monkeypatch.chdir(tmp_path)
    people[["region", "visits"]].to_csv("people.csv", index=False, sep=";")
    assert "400 rows" in repr(ebb.inspect("people.csv", delimiter=";"))
    rows = ebb.train("people.csv", width=16, updates=20, quiet=True).sample(3)
    assert list(map(str, rows.dtypes)) == ["category", "Int64"]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: m.sample(given={"region": "nort"}), ebb.Error, "north"),
        (lambda m: m.sample(given={"age": (1, 2, 3)}), ebb.OptionError, "given="),
        (lambda m: m.sample(given={"age": []}), ebb.OptionError, "given="),
        (lambda m: m.sample(0), ValueError, "rows="),
        (lambda m: m.sample(steps="many"), ebb.OptionError, "steps= cannot take"),
        (lambda m: m.sample(guidance=2), ebb.OptionError, 'guidance=.* needs given={"class": N}'),
        (lambda m: m.sample(sede=1), TypeError, "sede="),
        (lambda m: m.save("m.pickle"), ebb.OptionError, "safetensors"),
        (lambda m: ebb.open("absent.safetensors"), FileNotFoundError, "absent.safetensors"),
        (lambda m: ebb.train(pd.DataFrame({"a": [1.5, 2, 3]})), ebb.Error, "min_subjects=1"),
        (lambda m: ebb.train(pd.DataFrame({"a": [1, "x"]})), ebb.Error, "column a"),
        (lambda m: ebb.train(pd.DataFrame({"a": []})), ebb.Error, "the data"),
        (lambda m: ebb.train(m.sample(9), types={"age": "years"}), ebb.OptionError, "types="),
        (lambda m: ebb.train({"a": [1]}), TypeError, "DataFrame"),
        (lambda m: ebb.impute(m.sample(9), best=True, draws=2), ebb.OptionError, "best=.*draws="),
    ],
)
def test_errors_name_keywords(model, call, error, message):
    with pytest.raises(error, match=message):
        call(model)


@pytest.mark.parametrize("terminal", [False, True])
def test_only_a_terminal_gets_a_progress_bar(terminal, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    console = ebb._console.Console(quiet=False)
    console.show({"event": "progress", "progress": {"Task": "training", "Unit": "updates", "Done": 1, "Total": 2, "Ended": False}})
    console.close()
    assert ("training" in capsys.readouterr().err) == terminal


def test_notes_go_to_standard_error_unless_quiet(people, capsys):
    frame = people[["age"]].assign(email=[f"a{k}@firm.org" for k in range(400)])
    ebb.train(frame, width=16, updates=20, quiet=True)
    assert capsys.readouterr() == ("", "")
    ebb.train(frame, width=16, updates=20)
    assert "email" in capsys.readouterr().err


def test_a_function_is_sampled():
    def denoise(x, sigma):  # exact for a normal law of mean 3 and deviation 2
        return 3 + (x - 3) * 4 / (4 + sigma[:, None, None] ** 2)

    model = ebb.from_function(denoise, shape=(2, 3), scheduler=SIGMA)
    rows = model.sample(3000, seed=1)
    assert rows.shape == (3000, 2, 3) and abs(rows.mean() - 3) < 0.15 and abs(rows.std() - 2) < 0.1
    assert np.array_equal(model.sample(10, seed=1), rows[:10])
    with pytest.raises(ebb.Error, match="no file"):
        model.save("m.safetensors")


def test_a_function_fails_with_its_own_exception():
    with pytest.raises(ZeroDivisionError):
        ebb.from_function(lambda x, t: 1 / 0, shape=(2,), scheduler=SIGMA).sample(5)
    with pytest.raises(ebb.Error, match="shape"):
        ebb.from_function(lambda x, t: t, shape=(2,), scheduler=SIGMA).sample(5)
