"""What the simulator lacks, so that it can say so by name."""

import re

from course_lib.simulator.tokens import Refusal, Source

_MISSING_NAMES = {
    "textures and surfaces": (
        r"tex[123]D\w*|surf[123]D\w*|cuda\w*(Texture|Surface)\w*|cudaArray(_t)?|cudaMallocArray"
    ),
    "CUDA graphs": r"cudaGraph\w+|cudaStream(Begin|End)Capture",
    "cooperative launches": r"cudaLaunchCooperativeKernel",
    "cooperative groups of run-time size": r"thread_group|coalesced_group|coalesced_threads",
    "thread block clusters": r"__cluster_dims__",
    "3D allocations and copies": r"cudaMalloc3D|cudaMemcpy3D\w*|cudaPitchedPtr",
    "more than one device": r"cudaMemcpyPeer\w*|cudaDevice\w+PeerAccess|cudaDeviceCanAccessPeer",
}
_MISSING_NAME = re.compile(
    "|".join(f"({'(?:' + p.replace('(', '(?:') + ')'})" for p in _MISSING_NAMES.values())
)
_MISSING_HEADERS = {
    "thrust/": "Thrust",
    "cub/": "CUB",
    "cuda/": "libcu++",
    "cooperative_groups/": "this part of cooperative groups",
    "curand": "cuRAND",
    "cufft": "cuFFT",
    "cusparse": "cuSPARSE",
    "cusolver": "cuSOLVER",
    "cudnn": "cuDNN",
    "cublas": "this part of cuBLAS",
    "cuda_": "this header",
    "cuComplex": "cuComplex",
    "nvtx": "NVTX",
}
_ERROR_AT = r"^(?P<at>.+?:\d+)(?::\d+)?: (?:fatal )?error: "
_HEADER_ERROR = re.compile(
    _ERROR_AT + r"'?(?P<header>[\w./]+)(?:: No such file|' file not found)", re.M
)
_CUDA_NAME = (
    r"(?:cuda|cublas|nvrtc|cu)[A-Z]\w+|CU(?:BLAS|DA)?_\w+|__[a-z]\w+"
    r"|(?:erfc?inv|erfcx|normcdfinv|r?norm[34]d|rhypot|cyl_bessel_i[01])f?"
)
_NAME_ERROR = re.compile(
    _ERROR_AT + rf"(?:'(?P<gcc>{_CUDA_NAME})' (?:was not declared|does not name)"
    rf"|(?:use of undeclared identifier|unknown type name) '(?P<clang>{_CUDA_NAME})')",
    re.M,
)


def refuse_missing_features(source: Source) -> None:
    for token in source.tokens:
        if match := _MISSING_NAME.fullmatch(token.text):
            feature = list(_MISSING_NAMES)[(match.lastindex or 1) - 1]
            raise Refusal(token, f"the simulator does not support {feature} ({token.text})")


def refuse_in_device_code(source: Source, body: range) -> None:
    for index in body:
        if source.word(index) in {"asm", "__asm__", "__asm"}:
            raise Refusal(source.tokens[index], "the simulator does not support inline PTX (asm)")
        if source.words[index : index + 3] == ["<"] * 3:
            raise Refusal(
                source.tokens[index], "the simulator does not support launches from device code"
            )


def explain_compiler_errors(messages: str) -> str:
    """Say so when the host compiler's complaint is really a gap in the simulator."""
    if (match := _HEADER_ERROR.search(messages)) is not None:
        for prefix, feature in _MISSING_HEADERS.items():
            if match["header"].startswith(prefix):
                return (
                    f"{match['at']}: error: the simulator does not support {feature} "
                    f"(<{match['header']}>) [unsupported]\n"
                )
    if (match := _NAME_ERROR.search(messages)) is not None:
        name = match["gcc"] or match["clang"]
        return (
            f"{messages}{match['at']}: error: the simulator does not support {name}, or it is "
            "misspelt [unsupported]\n"
        )
    return messages
