"""Tells CMake which nvcc to use and which cards to build for, as CMake commands."""

import os
import re
import subprocess
import sys
from pathlib import Path

from course_lib.toolchain import machine

DEFAULT_ARCHITECTURE = 75  # the T4 that Colab lends


def architectures(nvcc: machine.Nvcc) -> list[str]:
    gpu = machine.find_gpu()
    has_known_gpu = isinstance(gpu, machine.Gpu) and gpu.architecture in machine.architectures_of(
        nvcc
    )
    native = str(
        gpu.architecture if isinstance(gpu, machine.Gpu) and has_known_gpu else DEFAULT_ARCHITECTURE
    )
    asked = re.findall(r"[^;, ]+", os.environ.get("CUDAARCHS", "").replace("native", native)) or [
        native
    ]
    for architecture in asked:
        if not re.fullmatch(r"\d+a?(-real|-virtual)?", architecture):
            sys.exit(f"CUDAARCHS holds {architecture!r}; it takes numbers such as 75 or '75;90'.")
    return asked


def main() -> None:
    nvcc = machine.find_nvcc()
    if nvcc is None:
        return
    trial = subprocess.run(
        [nvcc.path, "-v", "-E", "-x", "cu", os.devnull],
        capture_output=True,
        text=True,
        errors="replace",
    )
    if trial.returncode:
        print(f"{nvcc.path} cannot compile here:\n{trial.stderr[-1000:]}", file=sys.stderr)
        return
    include = re.search(r'INCLUDES="-I([^"]+)"', trial.stderr)
    settings = {
        "NVCC": nvcc.path,
        "CUDA_VERSION": "{}.{}".format(*nvcc.version),
        "CUDA_ROOT": os.path.normpath(Path(include[1]).parent) if include else "/usr",
        "GPU_ARCHITECTURES": ";".join(architectures(nvcc)),
    }
    for name, value in settings.items():
        print(f"set({name} [==[{value}]==])")


if __name__ == "__main__":
    main()
