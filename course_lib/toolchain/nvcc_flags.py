"""Reads an nvcc command line for the simulator."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from course_lib.simulator.compiler import CompileError, is_toolkit_include

SOURCE_SUFFIXES = {".cu", ".cpp", ".cc", ".cxx", ".c"}
_BUILT_IN_LIBRARIES = {"cuda", "cudart", "cudart_static", "cudadevrt", "cublas", "nvrtc"}
_SHORT_FORMS = {
    "--output-file": "-o",
    "--compile": "-c",
    "-dc": "-c",
    "--device-c": "-c",
    "--include-path": "-I",
    "--define-macro": "-D",
    "--undefine-macro": "-U",
    "--library": "-l",
    "--library-path": "-L",
    "--std": "-std",
    "--shared": "-shared",
    "--run": "-run",
    "--run-args": "-run-args",
    "--compiler-options": "-Xcompiler",
    "--linker-options": "-Xlinker",
    "--gpu-architecture": "-arch",
    "--x": "-x",
    "-V": "--version",
    "--ptx": "-ptx",
    "-cubin": "-ptx",
    "--cubin": "-ptx",
    "-fatbin": "-ptx",
    "--pre-include": "-include",
    "--disable-warnings": "-w",
}
# These shape GPU machine code, of which there is none.
_IGNORED = {
    "g",
    "G",
    "debug",
    "device-debug",
    "lineinfo",
    "generate-line-info",
    "use_fast_math",
    "m64",
    "v",
    "verbose",
    "expt-relaxed-constexpr",
    "extended-lambda",
    "expt-extended-lambda",
    "Wno-deprecated-gpu-targets",
    "res-usage",
    "resource-usage",
    "allow-unsupported-compiler",
    "forward-unknown-to-host-compiler",
    "restrict",
}
_IGNORED_WITH_VALUE = {
    "gencode",
    "generate-code",
    "code",
    "gpu-code",
    "Xptxas",
    "ptxas-options",
    "maxrregcount",
    "rdc",
    "relocatable-device-code",
    "ccbin",
    "compiler-bindir",
    "cudart",
    "default-stream",
    "optimize",
    "fmad",
    "ftz",
    "prec-div",
    "prec-sqrt",
    "Werror",
    "diag-suppress",
    "t",
    "threads",
    "Xcudafe",
}


@dataclass
class NvccCommand:
    inputs: list[Path] = field(default_factory=list)
    output: Path | None = None
    switches: set[str] = field(default_factory=set)
    source_flags: list[str] = field(default_factory=list)  # for nvcc and the host compiler alike
    host_flags: list[str] = field(default_factory=list)
    link_flags: list[str] = field(default_factory=list)
    run_arguments: list[str] = field(default_factory=list)
    architecture: str | None = None
    all_cuda: bool = False


def parse_nvcc_command(arguments: Sequence[str]) -> NvccCommand:
    command = NvccCommand()
    remaining = iter(arguments)
    for argument in remaining:
        if argument.startswith("-"):
            _read_flag(command, argument, remaining)
        else:
            command.inputs.append(Path(argument))
    return command


def _read_flag(command: NvccCommand, argument: str, remaining: Iterator[str]) -> None:
    name, has_value, attached = argument.partition("=")
    name = _SHORT_FORMS.get(name, name)
    bare = name.lstrip("-")

    def value() -> str:
        found = attached if has_value else next(remaining, None)
        if found is None:
            raise CompileError(f"nvcc: error: {name} needs a value\n")
        return found

    if name in {"-c", "-shared", "-run", "-ptx", "--version", "-w"}:
        command.switches.add(name)
    elif bare in _IGNORED or name.startswith("-O"):
        pass
    elif bare in _IGNORED_WITH_VALUE:
        value()
    elif name == "-o":
        command.output = Path(value())
    elif name == "-arch":
        command.architecture = value()
    elif name == "-x":
        command.all_cuda = value() == "cu"
    elif name == "-std":  # our headers need C++17 at least
        command.source_flags += ["-std=c++20"] if value() == "c++20" else []
    elif name in {"-include", "-isystem"}:
        command.source_flags += [name, value()]
    elif name == "-Xcompiler":
        command.host_flags += [
            f for f in value().replace(",", " ").split() if not f.startswith(("-O", "-g"))
        ]
    elif name == "-Xlinker":
        command.link_flags += [word for flag in value().split(",") for word in ("-Xlinker", flag)]
    elif name == "-run-args":
        command.run_arguments += value().replace(",", " ").split()
    elif name[:2] in {"-I", "-D", "-U", "-L", "-l"}:
        _read_search_flag(command, name[:2], value() if len(name) == 2 else argument[2:])
    else:
        raise CompileError(
            f"nvcc: error: the simulator does not support the option {argument} [unsupported]\n"
        )


def _read_search_flag(command: NvccCommand, flag: str, value: str) -> None:
    if flag == "-l":
        command.link_flags += [
            f"-l{name}" for name in value.split(",") if name not in _BUILT_IN_LIBRARIES
        ]
    elif flag == "-L":
        command.link_flags += [f"-L{folder}" for folder in value.split(",")]
    elif flag == "-I":
        command.source_flags += [f"-I{f}" for f in value.split(",") if not is_toolkit_include(f)]
    else:
        command.source_flags.append(flag + value)
