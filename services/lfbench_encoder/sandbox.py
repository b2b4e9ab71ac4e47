"""Running a stranger's program under bubblewrap. docs/sandbox.md lists what it sees."""

import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from lfbench.codecs.external.manifest import DEFAULT_RUNTIME
from lfbench.codecs.external.runner import Run, Workspace, fresh_workspace
from lfbench.codecs.fault import CodecFault
from lfbench.errors import InputError, unknown
from lfbench.threads import THREAD_POOLS, thread_count
from lfbench_encoder.settings import CodecSettings, Runtime, read_settings
from lfbench_encoder.supervision import supervised

_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--die-with-parent"),
    *("--new-session", "--uid", "65534", "--gid", "65534", "--hostname", "sandbox", "--clearenv"),
)
# Not all of /usr: containers often keep an application and its data in /usr/src or /usr/local/share.
_SYSTEM = (
    *(f"{top}/{name}" for top in ("/usr", "") for name in ("bin", "lib", "lib32", "lib64")),
    *("/usr/libexec", "/usr/local/bin", "/usr/local/lib", "/etc/ld.so.cache", "/etc/alternatives"),
)
_SYSTEM_PATH = ("/runtime/bin", "/usr/local/bin", "/usr/bin", "/bin")
# The kernel's limits are a backstop between the warden's looks. They lie higher, since the warden names the cause.
_HEADROOM = 2
_PROBE_SECONDS = 60


class Sandbox:
    """A `Runner` that never runs anything bare."""

    def __init__(self, runtime: str, settings: CodecSettings) -> None:
        runtimes = {DEFAULT_RUNTIME: Runtime(), **settings.runtimes}
        if runtime not in runtimes:
            raise unknown("runtime", runtime, runtimes)
        self._runtime, self._settings = runtimes[runtime], settings
        # A lab's own runtime gets no Python of ours, whose numpy would shadow its own.
        self._with_python = runtime not in settings.runtimes

    def seen(self, shown: Path) -> Path:
        return Path("/", shown.name)

    def run(self, role: str, words: Sequence[str], workspace: Workspace, shown: Sequence[Path]) -> Run:
        if problem := self.problem(workspace):
            raise CodecFault(f"this worker refuses packaged code, since its sandbox cannot start: {problem}")
        return supervised(role, words, workspace, self._settings, {}, self._wrapper(workspace, shown))

    def problem(self, workspace: Workspace) -> str | None:
        """Why it cannot start, found by running nothing of a package's."""
        if not shutil.which("bwrap"):
            return "bwrap is not on the PATH; install bubblewrap 0.8 or later, which needs Linux"
        try:
            command = [*self._wrapper(workspace, ()), "true"]
            probe = subprocess.run(command, env={}, capture_output=True, timeout=_PROBE_SECONDS, check=False)
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"bwrap did not run ({type(error).__name__}); install bubblewrap again"
        if not probe.returncode:
            return None
        said = probe.stderr.decode(errors="replace").strip() or f"exit status {probe.returncode}"
        return f"{said}; it needs bubblewrap 0.8 or later, prlimit and user namespaces (see docs/sandbox.md)"

    def _wrapper(self, workspace: Workspace, shown: Sequence[Path]) -> list[str]:
        temporary = str(workspace.temporary)
        return [
            str(shutil.which("bwrap")),
            *_ISOLATION,
            *("--proc", "/proc", "--dev", "/dev", "--bind", temporary, "/tmp", "--bind", temporary, "/dev/shm"),
            *("--bind", str(workspace.work), "/job", "--chdir", "/job"),
            *_in_place("--ro-bind-try", _SYSTEM),
            *(_python() if self._with_python else ()),
            *_in_place("--ro-bind", self._runtime.folders),
            *_in_place("--dev-bind", self._runtime.devices),
            *(word for path in shown for word in ("--ro-bind", str(path), str(self.seen(path)))),
            *("--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/"),
            *(word for name, value in self._environment().items() for word in ("--setenv", name, value)),
            "--",
            *self._kernel_limits(),
        ]

    def _environment(self) -> dict[str, str]:
        return {
            "PATH": ":".join([*self._runtime.search_path, *_SYSTEM_PATH]),
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            **dict.fromkeys(THREAD_POOLS, str(thread_count())),
            **({"PYTHONPATH": "/runtime/packages"} if self._with_python else {}),
            **self._runtime.environment,
        }

    def _kernel_limits(self) -> list[str]:
        """Set from inside, where the count of processes is of this sandbox alone."""
        settings = self._settings
        limits = {"data": settings.memory, "nproc": settings.processes, "fsize": settings.output}
        return ["prlimit", "--core=0", *(f"--{name}={_HEADROOM * limit}" for name, limit in limits.items()), "--"]


def sandbox_problem() -> str | None:
    """Why this machine would refuse packaged code, or None. Faulty settings are an InputError."""
    settings = read_settings()
    with TemporaryDirectory() as folder, fresh_workspace(Path(folder)) as workspace:
        problems = (Sandbox(name, settings).problem(workspace) for name in (DEFAULT_RUNTIME, *settings.runtimes))
        return next(filter(None, problems), None)


def _in_place(option: str, paths: Iterable[str | Path]) -> list[str]:
    return [word for path in paths for word in (option, str(path), str(path))]


def _python() -> list[str]:
    """This interpreter and its numpy, without the rest of the environment that they are installed in."""
    numpy = find_spec("numpy")
    if numpy is None or numpy.origin is None:
        raise InputError("numpy is not installed; install lfbench again")
    interpreter, packages = Path(sys.executable).resolve(), Path(numpy.origin).parents[1]
    libraries = interpreter.parents[1] / sys.platlibdir
    words = _in_place("--ro-bind", [interpreter, libraries])
    for installed in libraries.glob("python3*/site-packages"):
        words += ["--tmpfs", str(installed), "--remount-ro", str(installed)]
    for name in ("python", "python3"):
        words += ["--symlink", str(interpreter), f"/runtime/bin/{name}"]
    for name in ("numpy", "numpy.libs"):
        words += ["--ro-bind-try", str(packages / name), f"/runtime/packages/{name}"]
    return words
