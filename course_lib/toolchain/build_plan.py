"""Tells CMake which nvcc to use and which GPUs to build for, as CMake commands."""

import os
import re
import subprocess
import sys
from pathlib import Path

from course_lib.simulator.lean_headers import LEAN_FLAG
from course_lib.toolchain import machine

DEFAULT_ARCHITECTURE = 75  # the T4 that Colab lends


def _native(nvcc: machine.Nvcc) -> str:
    gpu = machine.find_gpu()
    usable = [n for n in machine.architectures_of(nvcc) if n >= machine.OLDEST_ARCHITECTURE]
    if isinstance(gpu, machine.Gpu) and gpu.architecture in usable:
        return str(gpu.architecture)
    return str(DEFAULT_ARCHITECTURE)


def architectures(nvcc: machine.Nvcc) -> list[str]:
    native = _native(nvcc)
    asked = re.findall(r"[^;, ]+", os.environ.get("CUDAARCHS", "").replace("native", native))
    # Activating conda's nvcc fills CUDAARCHS with every GPU there is, which nobody asked for.
    set_by_conda = "CONDA_PREFIX" in os.environ and len(asked) > 4
    if not asked or set_by_conda:
        return [native]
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
        "LEAN_FLAG": LEAN_FLAG,
    }
    for name, value in settings.items():
        print(f"set({name} [==[{value}]==])")


if __name__ == "__main__":
    main()
