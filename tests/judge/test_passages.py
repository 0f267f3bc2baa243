"""Grouping, on lines that are placed by hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from memeveil.judge.boxes import Box
from memeveil.judge.frames import ReadFrame, ReadImage
from memeveil.judge.layout.passages import Layout, Passage, Word, layout_of, sentences_of
from memeveil.judge.layout.subtitles import joined
from tests.support.lines import line_at
from tests.support.memes import draw_photo

PAGE = Image.new("RGB", (800, 800), "white")


def passages(lines, picture=PAGE):
    return {each.text for each in layout_of(lines, picture.size, picture).passages}


def rows(texts, top=10, pitch=26):
    return [
        line_at(text, 10, y, 10 + 9 * len(text), y + 22)
        for at, text in enumerate(texts)
        for y in [top + at * pitch]
    ]


def macro(top, bottom, x=0, y=0, side=800):
    return [
        line_at(top, x + 0.1 * side, y + 0.02 * side, x + 0.9 * side, y + 0.1 * side),
        line_at(bottom, x + 0.2 * side, y + 0.9 * side, x + 0.8 * side, y + 0.98 * side),
    ]


def test_a_message_that_wraps_is_one_passage_and_its_neighbours_are_others():
    lines = [*rows(["see you at the park"]), *rows(["nobody said that you", "were a loser"], top=70)]
    assert passages(lines) == {"see you at the park", "nobody said that you were a loser"}


def test_bubbles_that_nearly_touch_stay_apart():
    chat, lines = PAGE.copy(), rows(["bring a towel", "you are vile"], pitch=30)
    assert passages(lines, chat) == {"bring a towel you are vile"}
    for top in (7, 38):
        ImageDraw.Draw(chat).rectangle((0, top, 200, top + 27), "#e4e4e8")
    assert passages(lines, chat) == {"bring a towel", "you are vile"}


@pytest.mark.parametrize("with_horizon", [False, True])
def test_a_macros_top_and_bottom_are_never_taken_apart(with_horizon):
    picture = draw_photo(0, PAGE.size)
    if with_horizon:
        picture.paste(draw_photo(1, (800, 400)), (0, 400))
    sun = line_at("O", 300, 200, 500, 390)
    assert passages([*macro("I WILL KILL YOU", "WITH KINDNESS"), sun], picture) == {
        "I WILL KILL YOU WITH KINDNESS"
    }


@pytest.mark.parametrize("gutter", [0, 16])
def test_each_panel_of_a_collage_is_a_macro_of_its_own(gutter):
    collage, lines, side = PAGE.copy(), [], 400 - gutter
    for at, name in enumerate(["ONE", "TWO", "THREE", "FOUR"]):
        x, y = 400 * (at % 2) + gutter // 2, 400 * (at // 2) + gutter // 2
        collage.paste(draw_photo(at, (side, side)), (x, y))
        lines += macro(f"TOP {name}", f"END {name}", x, y, side)
    assert passages(lines, collage) == {f"TOP {name} END {name}" for name in ["ONE", "TWO", "THREE", "FOUR"]}


def test_a_meme_in_a_screenshot_is_found_with_its_words():
    screen = PAGE.copy()
    screen.paste(draw_photo(0, (300, 300)), (40, 400))
    lines = [*rows(["look at this"]), *macro("TOP TEXT", "BOTTOM TEXT", 40, 400, 300)]
    [(panel, text)] = layout_of(lines, screen.size, screen).panels.items()
    assert panel.scaled(*screen.size) == pytest.approx((40, 400, 340, 700), abs=4)
    assert text.text == "TOP TEXT BOTTOM TEXT"


@pytest.mark.parametrize("speaker", ["{}: ", "<{}> ", "[12:03] {} ", ""])
def test_each_message_of_a_tight_log_is_a_passage(speaker):
    said = [
        "is the pool open",
        "you are a vile pig and we all want you gone",
        "yes till nine",
        "ok cool",
        "see you",
    ]
    texts = [speaker.format(f"user{at}") + text for at, text in enumerate(said)]
    assert passages(rows(texts)) >= set(texts)


def as_passage(text, left=0):
    return Passage(
        tuple(Word(word, Box(left + at, 0, left + at + 1, 1)) for at, word in enumerate(text.split()))
    )


def test_a_long_post_is_cut_into_sentences_but_never_inside_a_quotation():
    said = [
        "We had a lovely long walk by the river today.",
        'Saying "they are pigs. All of them" is vile.',
        "Lunch was soup.",
    ]
    assert [each.text for each in sentences_of(as_passage(" ".join(said)))] == said
    assert not list(sentences_of(as_passage("They are pigs. Said no one ever.")))


@given(st.lists(st.sampled_from(["a", "bb.", '"c', "dd!"]), min_size=21, max_size=120))
def test_no_word_of_a_long_passage_is_left_out_of_its_parts(words):
    whole = as_passage(" ".join(words))
    assert {word for part in sentences_of(whole) for word in part.words} == set(whole.words)


@pytest.mark.parametrize(
    ("frames", "whole"),
    [
        (["you", "are", "are", "", "a", "pig"], "you are a pig"),
        (["you", "you are", "you are a pig"], "you are a pig"),
        (["you are", "so very", "vile"], "you are so very vile"),
        (["the same words"] * 3, "the same words"),
    ],
)
def test_a_caption_that_comes_in_pieces_is_joined(frames, whole):
    assert joined([as_passage(text) for text in frames])[0].text == whole


def test_a_standing_title_stays_out_of_the_changing_words():
    frames = [
        Passage.joining([as_passage("my channel", 50), as_passage(word)]) for word in ("you", "vile", "pig")
    ]
    whole, sentences = joined(frames)
    assert (whole.text, [each.text for each in sentences]) == ("my channel you vile pig", ["you vile pig"])


def animation_of(*texts, unread=()):
    layouts = [Layout(each, [each], {}) for each in map(as_passage, texts)]
    return ReadImage(
        [ReadFrame(PAGE, True, None, each, "why" * (at in unread)) for at, each in enumerate(layouts)]
    )


def test_a_short_subtitle_is_judged_alone_too_but_a_word_or_an_unfinished_line_is_not():
    def texts(*frames):
        return {each.text for each in animation_of(*frames).passages}

    assert texts("have a nice day", "go kill yourself", "see you") >= {"go kill yourself"}
    assert texts("you", "kill", "it on stage") == {"it on stage", "you kill it on stage"}
    assert texts("I hate women", "I hate women being put down") == {"I hate women being put down"}


def test_a_fading_frame_does_not_make_an_animation_unread():
    assert animation_of("one", "two", "", "three", unread=[2]).unread == ""
    assert animation_of("", "title", "", unread=[2]).unread == "why"
