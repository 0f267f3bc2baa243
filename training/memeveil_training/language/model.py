"""A frozen text encoder with a low-rank adapter on each linear layer, and a linear read-out."""

from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoModel

from memeveil.models.preprocess import tokenizer_text
from memeveil.models.sources import fetch
from memeveil_training.language.encoders import Encoder

# What the words alone can show. `harmful` is learnt from memes only.
TEXT_CATEGORIES = ("hate", "bullying", "offensive")
RANK = 16
WINDOW = 96


def compute_type() -> torch.dtype:
    """Where the processor has bfloat16, it is the faster."""
    has_bfloat16 = torch.cuda.is_available() or torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if has_bfloat16 else torch.float32


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Adapted(nn.Module):
    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(RANK, frozen.in_features) / frozen.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        narrow = rows @ self.down.to(rows.dtype).T
        outputs = torch.addmm(self.frozen(rows), narrow, self.up.to(rows.dtype).T)
        return outputs.view(*inputs.shape[:-1], -1)


def load_encoder(encoder: Encoder, **options: Any) -> nn.Module:
    repo, revision = encoder.model
    model: nn.Module = AutoModel.from_pretrained(repo, revision=revision, add_pooling_layer=False, **options)
    return model.requires_grad_(False)


class LanguageModel(nn.Module):
    def __init__(self, encoder: Encoder, *, adapt: bool = True) -> None:
        super().__init__()
        # Drawing dropout masks costs time on a CPU, and a run this short has little need of them.
        no_dropout = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
        self.encoder = load_encoder(encoder, dtype=compute_type(), attn_implementation="eager", **no_dropout)
        linears = [(name, part) for name, part in self.encoder.named_modules() if isinstance(part, nn.Linear)]
        for name, linear in linears if adapt else []:
            self.encoder.set_submodule(name, Adapted(linear))
        self.read_out = nn.Linear(linears[0][1].in_features, len(TEXT_CATEGORIES))
        self.batcher = Batcher(encoder)

    def forward(self, texts: list[str]) -> Tensor:
        tokens, mask = (tensor.to(self.read_out.weight.device) for tensor in self.batcher(texts))
        states = self.encoder(input_ids=tokens, attention_mask=mask).last_hidden_state.float()
        logits: Tensor = self.read_out((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))
        return logits

    def trained_tensors(self) -> dict[str, Tensor]:
        return {
            name: tensor.detach().cpu() for name, tensor in self.named_parameters() if tensor.requires_grad
        }


class Batcher:
    def __init__(self, encoder: Encoder) -> None:
        self._tokenizer = Tokenizer.from_file(str(fetch(encoder.tokenizer_file(), Path())))
        self._tokenizer.enable_truncation(WINDOW)
        self._tokenizer.no_padding()
        self._pad_id = self._tokenizer.token_to_id("<pad>") or 0

    def ids(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(tokenizer_text(text)).ids
        return ids

    def __call__(self, texts: list[str]) -> tuple[Tensor, Tensor]:
        rows = [torch.tensor(self.ids(text)) for text in texts]
        tokens = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=self._pad_id)
        return tokens, (
            torch.arange(tokens.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
        ).long()

    def by_length(self, texts: list[str], size: int) -> list[list[int]]:
        """Batches of positions in `texts`, of like length so that little is padding."""
        order = sorted(range(len(texts)), key=lambda index: len(self.ids(texts[index])))
        return [order[start : start + size] for start in range(0, len(order), size)]
