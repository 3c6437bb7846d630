"""The hardware that a run uses."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from bench.errors import UserError

if TYPE_CHECKING:
    import torch


def worker_count(setting: int) -> int:
    """The setting, or for 0 the cores that this process may use."""
    from loky import cpu_count

    return setting or int(cpu_count())


def choose_device(name: str) -> "torch.device":
    import torch

    available = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    device = torch.device(
        next(kind for kind, count in available.items() if count) if name == "auto" else name
    )
    if (device.index or 0) >= available[device.type]:
        raise UserError(f"PyTorch finds no {name} device here. Use --set device=auto.")
    return device


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Small products gain little from threads, and their sums would depend on the number of cores."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def has_native_bfloat16() -> bool:
    """Whether the CPU multiplies bfloat16 in hardware. Emulated, it is slower than float32."""
    import torch

    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


def half_precision(device: "torch.device") -> "torch.dtype":
    """The 16-bit type that the device multiplies in hardware, or float32 if it has none."""
    import torch

    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.get_device_capability(device)[0] >= 8 else torch.float16
    return torch.bfloat16 if device.type == "cpu" and has_native_bfloat16() else torch.float32


def describe_device(device: "torch.device") -> str:
    import torch

    return f"{device} ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else str(device)


def describe_machine() -> dict[str, str | int]:
    return {"system": platform.platform(), "processor": _processor(), "cores": worker_count(0)}


def _processor() -> str:
    if os.name == "posix" and (info := Path("/proc/cpuinfo")).exists():
        for line in info.read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
