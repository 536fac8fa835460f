"""The WTT-iTransformer in ordinary PyTorch: the reference for inference/network, whose flat weights it can load."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import weight_norm


@dataclass(frozen=True, kw_only=True)
class Shape:
    """NetworkShape, field for field."""

    variates: int
    lookback: int = 96
    targets: int = 1
    outputs: int
    width: int = 64
    layers: int = 2
    heads: int = 4
    feed_forward: int = 64
    wavelet: bool = True
    tcn: bool = True
    token_offsets: bool = True


class FlatModule(nn.Module):
    """A network whose weights can be read and written as the one vector that the C++ keeps."""

    def flat_weights(self) -> Tensor:
        return torch.cat([tensor.flatten() for tensor in self._in_flat_order()])

    def flat_gradients(self) -> Tensor:
        return torch.cat([tensor.flatten() for tensor in self._in_flat_order(gradients=True)])

    def load_flat_weights(self, weights: Tensor) -> None:
        tensors = list(self._in_flat_order())
        for tensor, values in zip(tensors, weights.split([tensor.numel() for tensor in tensors]), strict=True):
            tensor.copy_(values.reshape(tensor.shape))

    def _in_flat_order(self, gradients: bool = False) -> Iterator[Tensor]:
        """Views of the parameters, or of their gradients, as the C++ layers order and lay them out."""

        def view(parameter: Tensor) -> Tensor:
            return parameter.grad if gradients else parameter.detach()

        for module in self.modules():
            if isinstance(module, nn.Linear):
                yield from (view(module.weight).T, view(module.bias))
            elif hasattr(module, "parametrizations"):
                lengths, directions = module.parametrizations.weight.parameters()
                yield from (view(directions), view(lengths), view(module.bias))
            elif isinstance(module, nn.Conv1d | nn.Conv2d | nn.Embedding | nn.LayerNorm):
                yield from map(view, module.parameters())


class WaveletConv(nn.Module):
    def __init__(self, levels: int = 2) -> None:
        super().__init__()
        low, high = torch.tensor([1.0, 1.0]), torch.tensor([1.0, -1.0])
        bands = [torch.outer(across, along) / 2 for across in (low, high) for along in (low, high)]
        self.register_buffer("haar", torch.stack(bands).unsqueeze(1))
        self.filters = nn.ModuleList(nn.Conv2d(4, 4, 3, padding=1, groups=4, bias=False) for _ in range(levels))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.filtered(x.unsqueeze(1), 0).squeeze(1)

    def filtered(self, plane: Tensor, level: int) -> Tensor:
        rows, columns = plane.shape[-2:]
        bands = functional.conv2d(functional.pad(plane, (0, columns % 2, 0, rows % 2)), self.haar, stride=2)
        result = self.filters[level](bands)
        if level + 1 < len(self.filters):
            result = torch.cat([result[:, :1] + self.filtered(bands[:, :1], level + 1), result[:, 1:]], dim=1)
        return functional.conv_transpose2d(result, self.haar, stride=2)[..., :rows, :columns]


class TcnBranch(nn.Module):
    def __init__(self, taps: int, channels: int, dropout: float) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, dilation in ((1, 1), (channels, 2)):
            layers += [
                nn.ConstantPad1d(((taps - 1) * dilation, 0), 0.0),
                weight_norm(nn.Conv1d(inputs, channels, taps, dilation=dilation)),
                nn.ReLU(),
                nn.Dropout(dropout),
            ]
        self.convolutions = nn.Sequential(*layers)
        self.skip = nn.Conv1d(1, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(self.convolutions(x) + self.skip(x))


class MultiScaleTcn(nn.Module):
    def __init__(self, dropout: float, channels: int = 4) -> None:
        super().__init__()
        self.branches = nn.ModuleList(TcnBranch(taps, channels, dropout) for taps in (2, 4, 6))
        self.fuse = nn.Conv1d(len(self.branches) * channels, 1, 1)

    def forward(self, x: Tensor) -> Tensor:
        series = x.reshape(-1, 1, x.shape[-1])
        return x + self.fuse(torch.cat([branch(series) for branch in self.branches], dim=1)).reshape(x.shape)


class Embedding(nn.Module):
    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        self.projection = nn.Linear(shape.lookback, shape.width)
        self.offsets = nn.Embedding(shape.variates, shape.width) if shape.token_offsets else None
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        tokens = self.projection(x)
        return self.dropout(tokens if self.offsets is None else tokens + self.offsets.weight)


class EncoderLayer(nn.Module):
    """Computes the first `kept` tokens, or all."""

    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        self.kept: int | None = None
        self.heads = shape.heads
        self.query, self.key, self.value, self.output = (nn.Linear(shape.width, shape.width) for _ in range(4))
        self.attention_norm = nn.LayerNorm(shape.width)
        self.expand = nn.Linear(shape.width, shape.feed_forward)
        self.contract = nn.Linear(shape.feed_forward, shape.width)
        self.feed_forward_norm = nn.LayerNorm(shape.width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        askers = x if self.kept is None else x[:, : self.kept]
        parts = self.query(askers), self.key(x), self.value(x)
        by_head = [part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in parts]
        attended = functional.scaled_dot_product_attention(*by_head).transpose(1, 2).flatten(2)
        x = self.attention_norm(askers + self.dropout(self.output(attended)))
        hidden = self.dropout(functional.gelu(self.expand(x)))
        return self.feed_forward_norm(x + self.dropout(self.contract(hidden)))


class Twin(FlatModule):
    """Maps [batch, variates, lookback] to [batch, targets, outputs]."""

    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.targets = shape.targets
        self.wavelet = WaveletConv() if shape.wavelet else nn.Identity()
        self.tcn = MultiScaleTcn(dropout) if shape.tcn else nn.Identity()
        self.embedding = Embedding(shape, dropout)
        self.encoder = nn.Sequential(*(EncoderLayer(shape, dropout) for _ in range(shape.layers)))
        self.norm = nn.LayerNorm(shape.width)
        self.head = nn.Linear(shape.width, shape.outputs)

    def forward(self, x: Tensor) -> Tensor:
        tokens = self.encoder(self.embedding(self.tcn(self.wavelet(x))))
        return self.head(self.norm(tokens[:, : self.targets]))

    def skip_unread_tokens(self) -> None:
        """Makes the last layer compute only what reaches the head, as the C++ does. The output stays the same."""
        self.encoder[-1].kept = self.targets


def pinball_loss(output: Tensor, truth: Tensor, quantiles: Tensor) -> Tensor:
    """`output` is [..., quantiles * horizon] and `truth` is [..., horizon], with NaN where it is unknown."""
    truth = truth.unsqueeze(-2)
    shortfall = truth.nan_to_num() - output.unflatten(-1, (len(quantiles), -1))
    levels = quantiles.unsqueeze(-1)
    return torch.maximum(levels * shortfall, (levels - 1) * shortfall).masked_select(~truth.isnan()).mean()


def squared_loss(output: Tensor, truth: Tensor) -> Tensor:
    known = ~truth.isnan()
    return functional.mse_loss(output[known], truth[known])
