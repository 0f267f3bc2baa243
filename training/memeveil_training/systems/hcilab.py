"""HCILab at Memotion 2 (Nguyen et al., 2022): regions and tokens, joined by one of three fusions."""

import torch
from torch import Tensor, nn

from memeveil_training.export.pooling import masked_mean
from memeveil_training.systems.attention import MultiHopAttention, StackedAttention
from memeveil_training.systems.cca import cca_loss
from memeveil_training.systems.recipe import CCA_ROWS_FOR_EACH_DIRECTION, HciLab
from memeveil_training.systems.views import Fusion, Views

WIDTH = 512
HEAD_WIDTH = 100


class TwoWayLstm(nn.Module):
    """Reads backwards from each caption's own end, so padding changes nothing."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.forwards, self.backwards = (nn.LSTM(inputs, width // 2, batch_first=True) for _ in range(2))

    def forward(self, words: Tensor, mask: Tensor | None) -> Tensor:
        def turned(tokens: Tensor) -> Tensor:
            if mask is None:
                return tokens.flip(1)
            places = torch.arange(tokens.shape[1], device=tokens.device)
            order = torch.where(mask, mask.sum(1, keepdim=True) - 1 - places, places)
            return tokens.take_along_dim(order[..., None], dim=1)

        return torch.cat([self.forwards(words)[0], turned(self.backwards(turned(words))[0])], dim=-1)


class HciLabFusion(Fusion):
    def __init__(self, widths: list[int], spec: HciLab) -> None:
        super().__init__()
        self.spec = spec
        self.width = WIDTH * (len(widths) if spec.fusion == "concatenation" else 1)
        if spec.inputs != "caption":
            self.regions = nn.Linear(widths[0], WIDTH)
        if spec.inputs != "picture":
            self.tokens = TwoWayLstm(widths[-1], WIDTH) if spec.lstm else nn.Linear(widths[-1], WIDTH)
        if spec.fusion != "concatenation":
            self.attention = (
                MultiHopAttention(WIDTH)
                if spec.fusion == "multi-hop"
                else StackedAttention(WIDTH, spec.stacks)
            )
        if spec.cca_weight:
            self.correlated = nn.ModuleList(nn.Linear(WIDTH, spec.cca_width) for _ in range(2))
        self.dropout = nn.Dropout(spec.dropout)

    def forward(self, views: Views) -> tuple[Tensor, Tensor | float]:
        picture, caption, mask = views
        if self.spec.fusion == "concatenation":
            # Pooling first gives the same for far less work, unless an LSTM must read the tokens.
            picture = None if picture is None else picture.mean(1, keepdim=True)
            if caption is not None and not self.spec.lstm:
                caption, mask = masked_mean(caption, mask)[:, None], None
        pooled = []
        if picture is not None:
            pooled.append((picture := self.regions(picture)).mean(1))
        if caption is not None:
            caption = self.tokens(caption, mask) if self.spec.lstm else self.tokens(caption)
            pooled.append(masked_mean(caption, mask))
        is_joined = self.spec.fusion == "concatenation"
        fused = torch.cat(pooled, dim=-1) if is_joined else self.attention(caption, picture, mask)
        return self.dropout(fused), self._cca_term(pooled)

    def head(self, outputs: int) -> nn.Module:
        return nn.Sequential(nn.Linear(self.width, HEAD_WIDTH), nn.ReLU(), nn.Linear(HEAD_WIDTH, outputs))

    def _cca_term(self, pooled: list[Tensor]) -> Tensor | float:
        spec = self.spec
        # An epoch's last batch may be too small for it.
        if (
            not self.training
            or not spec.cca_weight
            or len(pooled[0]) < CCA_ROWS_FOR_EACH_DIRECTION * spec.cca_width
        ):
            return 0.0
        first, second = (narrow(view) for narrow, view in zip(self.correlated, pooled, strict=True))
        return spec.cca_weight * cca_loss(first, second)
