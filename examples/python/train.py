"""Trains a small model on several ranks, and prints its losses exactly.

torchrun --standalone --nproc-per-node 2 examples/python/train.py [sundog|gloo] [cpu|cuda]
"""

import os
import sys

import torch
import torch.distributed as dist
import torch.distributed.nn  # imported later, it would keep the group and Gloo's threads alive

import sundog.torch  # noqa: F401

backend, kind = [*sys.argv[1:], *["sundog", "cpu"][len(sys.argv) - 1 :]]
device = torch.device(kind)
if kind == "cuda":
    device = torch.device(kind, int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
dist.init_process_group(backend)

torch.manual_seed(dist.get_rank())
points = torch.rand(256, 2).to(device)
heights = torch.sin(3 * points[:, :1]) * points[:, 1:]
layers = torch.nn.Sequential(torch.nn.Linear(2, 64), torch.nn.Tanh(), torch.nn.Linear(64, 1))
model = torch.nn.parallel.DistributedDataParallel(layers.to(device))
optimiser = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9)

for _ in range(50):
    optimiser.zero_grad()
    loss = torch.nn.functional.mse_loss(model(points), heights)
    loss.backward()
    optimiser.step()
    total = loss.detach()
    dist.all_reduce(total)
    if dist.get_rank() == 0:
        print(total.item() / dist.get_world_size())
del model  # which holds the group too
dist.destroy_process_group()
