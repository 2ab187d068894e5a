"""Fitting the network with PyTorch, and turning it into the product's plain arrays."""

from collections.abc import Sequence
from itertools import islice, pairwise

import numpy as np
import torch
from torch import nn

from scip_spot.spotting.score.evidence.likeness import FACTS
from scip_spot.spotting.score.network import STRIDES, Network
from training.pairs import Gallery, batches

CHANNELS = (7, 20, 32, 32, 64, 64, 96)
HIDDEN = 96
STEPS = 20_000
FACT_WEIGHTS = (1, 0.6, 0.6, 0.5, 0.3)


class _Module(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(inputs, outputs, 3 if k else 4, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)
            )
            for k, ((inputs, outputs), stride) in enumerate(zip(pairwise(CHANNELS), STRIDES, strict=True))
        )
        self.dense = nn.Sequential(nn.Linear(2 * CHANNELS[-1], HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, len(FACTS)))

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        values = pictures.permute(0, 3, 1, 2)
        for layer in self.convolutions:
            values = layer(values)
        return self.dense(torch.hstack([values.mean((2, 3)), values.amax((2, 3))]))


def fit_network(galleries: Sequence[Gallery], steps: int = STEPS) -> Network:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    module = _Module().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(module.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps, pct_start=0.1)
    losses = []
    for step, (pictures, facts) in enumerate(islice(batches(np.random.default_rng(0), galleries), steps), 1):
        wanted = torch.from_numpy(facts)
        loss = nn.functional.binary_cross_entropy_with_logits(
            module(torch.from_numpy(pictures)), wanted.nan_to_num(), ~wanted.isnan(), reduction="none"
        ).mean(0)
        optimiser.zero_grad()
        (loss @ torch.tensor(FACT_WEIGHTS)).backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.detach().numpy())
        if step % 500 == 0:
            print(f"step {step} of {steps}: losses {np.mean(losses[-500:], axis=0).round(3)}", flush=True)
    return _arrays(module.eval())


def _arrays(module: _Module) -> Network:
    """Batch normalisation is folded into the convolutions."""
    fused = [nn.utils.fuse_conv_bn_eval(layer[0], layer[1]) for layer in module.convolutions]
    weights = [layer.weight.permute(2, 3, 1, 0) for layer in fused] + [layer.weight.T for layer in module.dense[::2]]
    biases = [layer.bias for layer in (*fused, *module.dense[::2])]
    return Network(*(tuple(each.detach().numpy() for each in parts) for parts in (weights, biases)))
