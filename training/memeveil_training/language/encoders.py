"""The text encoders that the language branch can start from. Another is one more row."""

from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import hf_hub_download

from memeveil.models.manifest import HubFile
from memeveil.models.sources import checksum

Pin = tuple[str, str]


@dataclass(frozen=True)
class Encoder:
    model: Pin
    # What the checkpoint puts before the names of the encoder's tensors.
    prefix: str
    # Where to find a tokenizer.json, if the model's own repository has none.
    tokenizer: Pin | None = None

    def weights_file(self) -> HubFile:
        return _pinned(self.model, "model.safetensors")

    def tokenizer_file(self) -> HubFile:
        return _pinned(self.tokenizer or self.model, "tokenizer.json")


def _pinned(pin: Pin, file: str) -> HubFile:
    repo, revision = pin
    return HubFile(file, checksum(Path(hf_hub_download(repo, file, revision=revision))), repo, revision)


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
