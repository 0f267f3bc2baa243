"""The readers, on made-up rows in each publisher's layout."""

import json

import pytest

from memeveil_training.data.published import read_set
from memeveil_training.errors import TrainingError
from tests.support.workbooks import workbook

MEMOTION_7K = """,image_name,text_ocr,text_corrected,humour,sarcasm,offensive,motivational,overall_sentiment
0,image_1.JPG,one,"One, corrected",hilarious,general,not_offensive,not_motivational,very_positive
1,image_2.png,two,,not_funny,very_twisted,hateful_offensive,motivational,very_negative
"""


def lay_out(folder, files):
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else "\n".join(map(json.dumps, content)))
    return folder


def test_harm_c_and_harm_p_are_told_apart_in_one_download(tmp_path):
    files = {}
    for part in ("train", "val", "test"):
        covid = {"image": f"covid_{part}.png", "labels": ["very harmful", "society"], "text": "c"}
        politics = {"image": f"memes_{part}.png", "labels": ["not harmful"], "text": "p"}
        files |= {
            f"Annotations/Harm-C/{part}.jsonl": [covid],
            f"Annotations/Harm-P/{part}_v1.jsonl": [politics],
        }
        files |= {f"Images/covid_19/covid_{part}.png": "", f"Images/us_pol/memes_{part}.png": ""}
    covid, politics = (read_set(name, lay_out(tmp_path, files))[0] for name in ("harm-c", "harm-p"))
    assert (
        [meme.split for meme in covid] == [meme.split for meme in politics] == ["train", "validation", "test"]
    )
    assert (covid[0].text, covid[0].answers) == ("c", {"harm": 1, "harm_level": 2, "target": 3})
    assert (politics[0].text, politics[0].answers) == ("p", {"harm": 0, "harm_level": 0})


def test_multibully_has_stray_cells_repeats_and_rows_with_no_image(tmp_path):
    rows = [
        ["Img-Name", "Img-Text", "Img-Text-Label", "Sentiment", "Emotion", "Sarcasm", None, "Sentiment"],
        ["0.jpg", 2020, "Bully", "Negative", "Ridicule", "Yes", "a note", "stray"],
        ["0.jpg", "again", "Nonbully", "Neutral", "Trust", "No"],
        ["gone.jpg", "no image", "Nonbully", "Neutral", "Trust", "No"],
        ["1.jpg", "never labelled"],
    ]
    (tmp_path / "Cyberbully_corrected_emotion_sentiment.xlsx").write_bytes(workbook(rows))
    [meme], left_out = read_set(
        "multibully", lay_out(tmp_path, {"bully_data/0.jpg": "", "bully_data/1.jpg": ""})
    )
    assert (meme.text, left_out) == ("2020", 2)
    assert meme.answers == {"bullying": 1, "sentiment": 0, "emotion": 6, "sarcasm": 1}


def test_memotion_7k_takes_the_papers_mapping(tmp_path):
    files = {"labels.csv": MEMOTION_7K, "images/image_1.JPG": "", "images/image_2.png": ""}
    first, second = read_set("memotion7k", lay_out(tmp_path, files))[0]
    names = ["humour", "sarcasm", "offence", "motivation"]
    order = ["sentiment", *names, *(f"{name}_level" for name in names)]
    assert (first.text, [first.answers[name] for name in order]) == (
        "One, corrected",
        [2, 1, 1, 0, 0, 3, 1, 0, 0],
    )
    assert (second.text, [second.answers[name] for name in order]) == ("two", [0, 0, 1, 1, 1, 0, 3, 3, 1])


def test_memotion_2_numbers_each_parts_images_apart(tmp_path):
    table = "Id,image_url,ocr_text,humour,sarcastic,offensive,motivational,overall_sentiment\n"
    table += "1,,words,funny,extremely_sarcastic,slight,motivational,neutral\n"
    files = {f"Memotion2/memotion_{part}.csv": table for part in ("train", "val")}
    files |= {"image folder/train_images/1.jpg": "", "image folder/val_images/1.png": ""}
    training, held_out = read_set("memotion2", lay_out(tmp_path, files))[0]
    assert (training.path.name, held_out.path.name, held_out.split) == ("1.jpg", "1.png", "test")
    assert training.split != "test" and training.answers["sarcasm_level"] == 3


@pytest.mark.parametrize(
    ("development", "test", "splits"),
    [("dev_seen", {"label": 0}, ["validation", "test"]), ("dev", {}, ["test"])],
)
def test_hateful_memes_with_and_without_its_test_labels(tmp_path, development, test, splits):
    labels = {"train": {"label": 1}, development: {"label": 0}, development.replace("dev", "test"): test}
    files = {
        f"{name}.jsonl": [{"img": f"img/{name}.png", "text": name, **label}] for name, label in labels.items()
    }
    first, *rest = read_set(
        "hateful-memes", lay_out(tmp_path, files | {f"img/{name}.png": "" for name in labels})
    )[0]
    assert first.answers == {"hate": 1} and [meme.split for meme in rest] == splits


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (MEMOTION_7K.replace("not_funny", "droll"), 'row 3, has the label "droll"'),
        (MEMOTION_7K.replace("humour", "fun"), 'has no "humour"'),
        (MEMOTION_7K.replace("image_name", "file"), "no header"),
        (MEMOTION_7K.replace("image_1", "gone").replace("image_2", "lost"), "None of the images"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, table, message):
    with pytest.raises(TrainingError, match=message):
        read_set("memotion7k", lay_out(tmp_path, {"labels.csv": table, "image_1.JPG": "", "image_2.png": ""}))
