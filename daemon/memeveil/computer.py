"""What memeveil needs of a computer. The installer reads it too, so it imports the standard library only."""

import ctypes
import platform
import re
import sys
from dataclasses import dataclass
from typing import Any

Version = tuple[int, ...]

# By system and processor, the oldest for which every library has a wheel. For Linux it is glibc's version.
OLDEST: dict[tuple[str, str], tuple[Version, str]] = {
    ("Windows", "x64"): ((10,), "Windows 10"),
    # It runs the x64 libraries, which Windows 10 on Arm cannot.
    ("Windows", "Arm"): ((10, 0, 22000), "Windows 11"),
    ("macOS", "x64"): ((13, 4), "macOS 13.4"),
    ("macOS", "Arm"): ((13, 4), "macOS 13.4"),
    ("Linux", "x64"): ((2, 28), "glibc 2.28 (Debian 10, Ubuntu 20.04, RHEL 8)"),
    ("Linux", "Arm"): ((2, 28), "glibc 2.28 (Debian 10, Ubuntu 20.04, RHEL 8)"),
}
PROCESSORS = {"x86_64": "x64", "amd64": "x64", "arm64": "Arm", "aarch64": "Arm"}
# ONNX Runtime's wheel is built for CUDA 13, which came with driver 580 and dropped the cards before Turing.
OLDEST_CUDA, OLDEST_CAPABILITY = 13_000, (7, 5)
# CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR.
CAPABILITY_ATTRIBUTES = (75, 76)


@dataclass(frozen=True)
class System:
    name: str
    machine: str
    version: str

    @classmethod
    def here(cls) -> "System":
        name = platform.system().replace("Darwin", "macOS")
        version = {"Windows": platform.version(), "macOS": platform.mac_ver()[0]}.get(name)
        return cls(name, platform.machine(), version or platform.libc_ver()[1])

    def __str__(self) -> str:
        version = f"with glibc {self.version or 'missing'}" if self.name == "Linux" else self.version
        return f"{self.name} {version} on {self.machine}"

    @property
    def problem(self) -> str | None:
        """Says why memeveil cannot run here, if it cannot."""
        oldest = OLDEST.get((self.name, PROCESSORS.get(self.machine.lower(), "")))
        if oldest is None:
            return f"memeveil needs 64-bit Windows, macOS or Linux, on x64 or Arm. This is {self}."
        if tuple(map(int, re.findall(r"\d+", self.version))) < oldest[0]:
            return f"memeveil needs {oldest[1]} or later, and this is {self}. Update the system first."
        return None


@dataclass(frozen=True)
class NvidiaCard:
    # The newest CUDA that its driver runs, as 1000 * major + 10 * minor.
    cuda: int
    capability: Version

    @classmethod
    def here(cls) -> "NvidiaCard | None":
        """Asks the driver about the first card, on the systems that ONNX Runtime's CUDA build exists for."""
        if platform.machine() not in ("x86_64", "AMD64"):
            return None
        try:
            driver: Any = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        except OSError:
            return None
        cuda, device, *capability = (ctypes.c_int() for _ in range(4))
        if driver.cuInit(0) or driver.cuDeviceGet(ctypes.byref(device), 0):
            return None
        driver.cuDriverGetVersion(ctypes.byref(cuda))
        for part, attribute in zip(capability, CAPABILITY_ATTRIBUTES, strict=True):
            driver.cuDeviceGetAttribute(ctypes.byref(part), attribute, device)
        return cls(cuda.value, tuple(part.value for part in capability))

    @property
    def problem(self) -> str | None:
        """Says why it cannot be used, if it cannot."""
        if self.capability < OLDEST_CAPABILITY:
            capability = ".".join(map(str, self.capability))
            return (
                f"The NVIDIA card is too old: it has compute capability {capability}, "
                "and CUDA 13 needs 7.5, as in a GeForce GTX 16 or RTX. No download will help."
            )
        if self.cuda < OLDEST_CUDA:
            return (
                f"The NVIDIA driver is too old: it runs CUDA {self.cuda // 1000}, and 13 is needed. "
                "Update it to version 580 or later, then install memeveil again."
            )
        return None


def has_usable_nvidia_card() -> bool:
    return (card := NvidiaCard.here()) is not None and card.problem is None


def advice_on(error: ImportError) -> str:
    """Says what a library that does not load lacks, and how to get it."""
    if "DLL load failed" not in str(error):
        advice = System.here().problem or "Install memeveil again."
    elif "cv2" in str(error):
        advice = 'An "N" edition of Windows needs the Media Feature Pack, from Optional features in Settings.'
    else:
        advice = (
            "It needs Microsoft's Visual C++ runtime, from https://aka.ms/vs/17/release/vc_redist.x64.exe"
        )
    return f"A library could not be loaded ({error}). {advice}"
