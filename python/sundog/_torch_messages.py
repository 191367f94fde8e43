"""Sends and receives of tensors, which go on while their rank does something else."""

import atexit
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from sundog import _core


def type_name(tensor: Any) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def stream_of(tensor: Any) -> int:
    return int(torch.cuda.current_stream(tensor.device).cuda_stream) if tensor.is_cuda else 0


def packed(tensor: Any) -> Any:
    """The tensor as contiguous real numbers: its own memory if it can be, and else a copy."""
    if tensor.layout != torch.strided:
        raise ValueError("Sundog communicates dense tensors only: use to_dense()")
    return real_view(tensor.detach().resolve_conj().resolve_neg().contiguous())


def real_view(tensor: Any) -> Any:
    return torch.view_as_real(tensor) if tensor.is_complex() else tensor


def unpack(tensor: Any, memory: Any) -> None:
    """Gives the tensor the values of `memory`, which `packed` made of it."""
    if memory.data_ptr() != tensor.data_ptr():
        tensor.detach().copy_(torch.view_as_complex(memory) if tensor.is_complex() else memory)


@dataclass
class Message:
    posted: _core.Posted
    memory: Any
    target: Any  # the tensor of a receive; None for a send


class Messages:
    """A communicator's messages. A thread advances those that no one is waiting for."""

    def __init__(self, communicator: _core.Communicator, device: Any) -> None:
        self._communicator = communicator
        # On the caller's stream, the thread's kernels could get ahead of a collective's.
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None
        self._under_way: list[Message] = []  # whose memory must stay, though their work is dropped
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._is_advancing = False
        # Python aborts if it shuts down while a daemon thread is in a call of C++.
        atexit.register(self._stop_thread)

    def post(self, tensor: Any, peer: int, *, sends: bool, tag: int = 0) -> Message:
        memory = packed(tensor)
        posted = self._communicator.post(
            sends,
            peer,
            memory.data_ptr(),
            memory.numel(),
            type_name(memory),
            tag,
            stream_of(memory),
        )
        message = Message(posted, memory, None if sends else tensor)
        if self._stream is not None:
            memory.record_stream(self._stream)
        with self._lock:
            self._under_way = [each for each in self._under_way if not each.posted.is_complete]
            self._under_way.append(message)
        return message

    def wait(self, messages: Sequence[Message]) -> None:
        self._communicator.wait([each.posted for each in messages], stream_of(messages[0].memory))
        for message in messages:
            if message.target is not None:
                unpack(message.target, message.memory)

    def advance_meanwhile(self) -> None:
        with self._lock:
            if not self._is_advancing:
                self._is_advancing = True
                self._thread = threading.Thread(target=self._advance, daemon=True)
                self._thread.start()

    def close(self) -> None:
        """Messages that are still under way fail, on their other side too."""
        with self._lock:
            if not all(each.posted.is_complete for each in self._under_way):
                self._communicator.abort("its process group ended before a message was complete")
        self._stop_thread()
        atexit.unregister(self._stop_thread)

    def _stop_thread(self) -> None:
        self._is_advancing = False
        if self._thread is not None:
            self._thread.join()

    def _advance(self) -> None:
        stream = 0 if self._stream is None else self._stream.cuda_stream
        while self._is_advancing:
            time.sleep(0.0002)
            try:
                self._communicator.advance(stream)
            except _core.Error:  # which the next wait raises again
                return
            with self._lock:
                if all(each.posted.is_complete for each in self._under_way):
                    self._is_advancing = False
                    return
