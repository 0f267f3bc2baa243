import subprocess
import sys

SCRIPT = """
import memeveil, onnxruntime as ort
calls = []
for name in ("disable_telemetry_events", "set_default_logger_severity", "create_and_register_allocator"):
    setattr(ort, name, lambda *_, name=name: calls.append(name))
import memeveil.models.runtime
print(calls[0])
"""


def test_telemetry_is_switched_off_by_the_first_call_since_windows_ignores_the_variable():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT]).split() == [b"disable_telemetry_events"]
