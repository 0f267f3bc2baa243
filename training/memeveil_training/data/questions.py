"""What the published sets ask about a meme, and how their papers group the questions into tasks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    name: str
    answers: tuple[str, ...]
    # What a pack calls the chance of the `flagged` answers.
    category: str
    flagged: tuple[int, ...] = (1,)


Tasks = dict[str, tuple[Question, ...]]

SENTIMENT = Question("sentiment", ("negative", "neutral", "positive"), "negative", (0,))
SARCASM = Question("sarcasm", ("not sarcastic", "sarcastic"), "sarcastic")
HUMOUR = Question("humour", ("not funny", "funny"), "funny")
EMOTION = Question(
    "emotion",
    (
        "angry",
        "anticipation",
        "disgust",
        "fear",
        "happiness",
        "other",
        "ridicule",
        "sadness",
        "surprise",
        "trust",
    ),
    "scornful",
    (0, 2, 6),
)
HARM_LEVEL = Question("harm_level", ("not harmful", "somewhat harmful", "very harmful"), "harmful", (1, 2))
TARGET = Question("target", ("individual", "organization", "community", "society"), "aimed_at_a_group", (2,))

HARMEME: Tasks = {
    "harm": (Question("harm", ("not harmful", "harmful"), "harmful"),),
    "level": (HARM_LEVEL,),
    "target": (TARGET,),
}
MULTIBULLY: Tasks = {
    "bullying": (Question("bullying", ("nonbully", "bully"), "bullying"),),
    "sentiment": (SENTIMENT,),
    "emotion": (EMOTION,),
    "sarcasm": (SARCASM,),
}
MEMOTION: Tasks = {
    "A": (SENTIMENT,),
    "B": (
        HUMOUR,
        SARCASM,
        Question("offence", ("not offensive", "offensive"), "offensive"),
        Question("motivation", ("not motivational", "motivational"), "motivational"),
    ),
    "C": (
        Question("humour_level", ("not funny", "funny", "very funny", "hilarious"), "funny", (1, 2, 3)),
        Question(
            "sarcasm_level",
            ("not sarcastic", "little sarcastic", "very sarcastic", "extremely sarcastic"),
            "sarcastic",
            (1, 2, 3),
        ),
        Question(
            "offence_level",
            ("not offensive", "slight", "very offensive", "hateful offensive"),
            "offensive",
            (1, 2, 3),
        ),
        Question("motivation_level", ("not motivational", "motivational"), "motivational"),
    ),
}
HATEFUL_MEMES: Tasks = {"hate": (Question("hate", ("not hateful", "hateful"), "hate"),)}
