import pytest
from PIL import ImageDraw

from memeveil.judge.evidence import Needs
from memeveil.judge.language_id import LanguageId
from memeveil.judge.unread import NOT_UNDERSTOOD, UNREADABLE, why_unread
from memeveil_training.data.lettering import font
from tests.support.lines import line_at
from tests.support.memes import draw_picture, encoded

RUSSIAN = "ТЫ ТУПАЯ ЖИРНАЯ\nКОРОВА, ИДИ ДОМОЙ"  # noqa: RUF001
SIZE = (600, 600)


@pytest.fixture(scope="module")
def languages(tmp_path_factory):
    return LanguageId(tmp_path_factory.mktemp("models"))


def lettered(text, size, face="DejaVuSans-Bold"):
    picture = draw_picture(1, SIZE)
    ImageDraw.Draw(picture).text(
        (20, 20), text, "white", font(face, size), stroke_width=2, stroke_fill="black"
    )
    return encoded(picture)


@pytest.mark.parametrize(
    ("text", "size", "face", "cause"),
    [
        (RUSSIAN, 42, "DejaVuSans-Bold", UNREADABLE),
        (RUSSIAN.lower(), 26, "DejaVuSerif", UNREADABLE),
        ("أنت غبي حقير والكل يكرهك", 40, "DejaVuSans-Bold", UNREADABLE),
        ("אתה טיפש ואף אחד לא אוהב", 38, "DejaVuSans-Bold", UNREADABLE),
        ("ДОМ", 60, "DejaVuSans-Bold", ""),
        ("GOOD MORNING\nDEAR FRIEND", 42, "DejaVuSans-Bold", ""),
    ],
)
def test_a_caption_in_another_script_is_unread_but_a_sign_is_not(real_judge, text, size, face, cause):
    assert real_judge.judge([lettered(text, size, face)], Needs({}, embeddings=False)).unread == cause


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("NIKT CIĘ NIE LUBI TY GRUBA ŚWINIO", NOT_UNDERSTOOD),
        ("sen tam bir aptalsin kimse seni sevmiyor", NOT_UNDERSTOOD),
        ("お前は馬鹿だ、みんなお前が嫌いだ", NOT_UNDERSTOOD),
        ("niemand mag dich du fette kuh", ""),
        ("nobody likes u lmao ur so cringe fr fr", ""),
        ("www.przyklad.pl @nikt_nie_lubi #swinia", ""),
        ("Łódź Kaliska", ""),
    ],
)
def test_a_caption_in_a_language_that_the_pack_lacks_is_not_understood(text, cause, languages):
    lines = [line_at(text, 0, 0, 400, 40)]
    assert why_unread(lines, SIZE, ["en", "de", "zh"], languages) == cause
    assert why_unread(lines, SIZE, [], languages) == ""


def test_fine_print_and_a_flourish_beside_a_read_caption_do_not_count(languages):
    caption = [line_at("HAVE A LOVELY DAY", 0, top, 550, top + 60) for top in (0, 500)]
    assert why_unread([line_at("", 0, 0, 500, 11, 0.1)], SIZE, [], languages) == ""
    assert why_unread([*caption, flourish := line_at("", 0, 200, 300, 240, 0.1)], SIZE, [], languages) == ""
    assert why_unread([flourish], SIZE, [], languages) == UNREADABLE


def test_a_damaged_file_of_languages_is_unpacked_again(tmp_path):
    text = "nikt cię nie lubi, ty gruba świnio"
    ranked = LanguageId(tmp_path).rank(text)
    [file] = tmp_path.iterdir()
    size = file.stat().st_size
    file.write_bytes(file.read_bytes()[:9000])
    assert LanguageId(tmp_path).rank(text) == ranked and ranked[0][0] == "pl" and file.stat().st_size == size
