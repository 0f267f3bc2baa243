"""The text encoders that the language branch can start from. Another is one more row."""

from dataclasses import dataclass

from memeveil.models.manifest import HubFile
from memeveil_training.export.tower import hub_file

Pin = tuple[str, str]


@dataclass(frozen=True)
class Encoder:
    model: Pin
    # What the checkpoint puts before the names of the encoder's tensors.
    prefix: str
    # Where to find a tokenizer.json, if the model's own repository has none.
    tokenizer: Pin | None = None

    def weights_file(self) -> HubFile:
        return hub_file(self.model[0], "model.safetensors", self.model[1])

    def tokenizer_file(self) -> HubFile:
        repo, revision = self.tokenizer or self.model
        return hub_file(repo, "tokenizer.json", revision)


ENCODERS = {
    "roberta": Encoder(("FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b"), "roberta."),
    "toxic-bert": Encoder(
        ("unitary/toxic-bert", "4d6c22e74ba2fdd26bc4f7238f50766b045a0d94"),
        "bert.",
        ("google-bert/bert-base-uncased", "86b5e0934494bd15c9632b12f734a8a67f723594"),
    ),
    "multilingual-minilm": Encoder(
        (
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        ),
        "",
    ),
}
