"""sundog.torch, as torchrun and as a user's own launcher start it."""

import os
import socket
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch")

TRAIN = Path(__file__).parents[2] / "examples/python/train.py"
DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]
PRELUDE = """
import atexit, os, sys, threading, time
import pytest, torch, torch.distributed as dist

# A thread that outlives the handlers of exit can abort the process.
atexit.register(lambda: threading.active_count() == 1 or os._exit(3))
import sundog.torch

port, rank, size, device = *map(int, sys.argv[1:4]), sys.argv[4]
dist.init_process_group("sundog", f"tcp://127.0.0.1:{port}", rank=rank, world_size=size)

def tensor(values, dtype=None):
    return torch.tensor(values, dtype=dtype, device=device)

dist.all_reduce(tensor([0]))
"""


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def on_ranks(size, program, device="cpu"):
    """Unlike torchrun, this ends no rank when another exits."""
    Path("program.py").write_text(PRELUDE + textwrap.dedent(program))
    port = free_port()
    ranks = [
        subprocess.Popen([sys.executable, "program.py", *map(str, (port, rank, size)), device])
        for rank in range(size)
    ]
    try:
        assert [rank.wait(timeout=120) for rank in ranks] == [0] * size
    finally:
        for rank in ranks:
            rank.kill()


def losses(backend, device):
    # With addresses given, nothing waits for a name server that the machine may not have.
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=3"]
    launch += ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    output = subprocess.check_output(
        [*launch, TRAIN, backend, device],
        env={**os.environ, "GLOO_SOCKET_IFNAME": "lo"},
        text=True,
        timeout=200,
    )
    return [float(line) for line in output.split()]


@pytest.mark.parametrize("device", DEVICES)
def test_training_follows_gloo_and_repeats_its_bits(device):
    with ThreadPoolExecutor() as runs:  # each spends most of its time importing PyTorch
        ours, again, gloo = runs.map(losses, ["sundog", "sundog", "gloo"], [device] * 3)
    assert len(ours) == 50 and ours[-1] < ours[0] / 2
    np.testing.assert_allclose(ours, gloo, rtol=1e-4)
    assert ours == again


@pytest.mark.parametrize("device", DEVICES)
def test_has_the_calls_of_torch_distributed(device):
    program = """
        op = dist.ReduceOp
        for dtype in (torch.int8, torch.int64, torch.float16, torch.bfloat16, torch.float64):
            for how, right in ((op.SUM, 6), (op.PRODUCT, 6), (op.MIN, 1), (op.MAX, 3), (op.AVG, 2)):
                x = tensor([rank + 1] * 5, dtype)
                dist.all_reduce(x, how)
                assert x.tolist() == [right] * 5
        for value, how, right in (
            (rank == 1, op.SUM, True), (rank == 1, op.MIN, False), (1 << rank, op.BOR, 7),
            (rank + 1j, op.SUM, 3 + 3j),
        ):
            x = tensor(value)
            dist.all_reduce(x, how, async_op=True).get_future().wait()
            assert x.item() == right

        x = tensor([[1.0, 2.0], [3.0, 4.0]])
        dist.all_reduce(x[:, 1])
        assert x.tolist() == [[1, 6], [3, 12]]
        dist.reduce(x, 2)
        dist.broadcast(x, 2)
        assert x.tolist() == [[3, 18], [9, 36]]

        mine, whole = tensor([rank, rank]), tensor([0] * 6)
        dist.all_gather_into_tensor(whole, mine)
        assert whole.tolist() == [0, 0, 1, 1, 2, 2]
        dist.reduce_scatter_tensor(mine, whole)
        assert mine.tolist() == [3 * rank] * 2
        dist.reduce_scatter(mine, list(whole.split(2)), op.MAX)
        assert mine.tolist() == [rank] * 2
        for lengths in ([2, 2, 2], [1, 2, 3]):
            parts = [tensor([9] * n) for n in lengths]
            dist.all_gather(parts, tensor([rank] * lengths[rank]))
            assert [part.tolist() for part in parts] == [[r] * n for r, n in enumerate(lengths)]

        parts = [tensor([0, 0]) for _ in range(3)] if rank == 1 else None
        dist.gather(mine + 5, parts, 1)
        dist.scatter(mine, parts and parts[::-1], 1)
        assert mine.tolist() == [7 - rank] * 2
        taken = tensor([0] * 3 * (rank + 1))
        dist.all_to_all_single(taken, tensor([rank] * 6), [rank + 1] * 3, [1, 2, 3])
        assert taken.tolist() == sorted([0, 1, 2] * (rank + 1))

        names = [None] * 3
        dist.all_gather_object(names, "x" * rank)
        assert names == ["", "x", "xx"]
        pair = dist.new_group([0, 2])
        if rank != 1:
            x = tensor(rank)
            dist.all_reduce(x, group=pair)
            assert x.item() == 2

        long, taken = torch.full([3_000_000], rank, device=device), tensor([0] * 3_000_000)
        ring = dist.P2POp(dist.isend, long, (rank + 1) % 3), dist.P2POp(dist.irecv, taken, (rank - 1) % 3)
        for work in dist.batch_isend_irecv(list(ring)):
            work.wait()
        assert taken.eq((rank - 1) % 3).all()

        # A send goes on while its rank is in another call.
        work = dist.isend(long, 1) if rank == 0 else None
        if rank == 1:
            dist.recv(long, 0)
            assert not long.any()
        dist.barrier()
        assert work is None or work.wait()
        dist.destroy_process_group()
    """
    on_ranks(3, program, device)


def test_a_rank_may_exit_with_a_message_under_way():
    program = """
        work = dist.irecv(tensor([0]), 0) if rank == 1 else None
        dist.barrier()
        assert work is None or not work.is_completed()
        dist.barrier()
        if rank == 0:  # stays, so that the message has no cause to fail
            with pytest.raises(RuntimeError, match="PE 1"):
                dist.barrier()
    """
    on_ranks(2, program)


def test_another_size_or_a_death_is_an_exception_within_five_seconds():
    program = """
        start = time.monotonic()
        with pytest.raises(RuntimeError, match=r"allreduce\\(count 4.* but PE 1 .*count 5"):
            dist.all_reduce(torch.ones(5 if rank == 1 else 4))
        if rank == 1:
            os._exit(0)
        with pytest.raises(RuntimeError, match="PE 1 has died"):
            dist.all_reduce(torch.ones(4))
        assert time.monotonic() - start < 5
    """
    on_ranks(3, program)
