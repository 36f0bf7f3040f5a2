"""The options of a run, its scratch files, and the processes that it starts."""
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

HERE = Path(__file__).resolve().parents[1]
ROOT = HERE.parent
# The pages that hold the tables, and the plots beside them.
MEASUREMENTS = ROOT / "docs/measurements"
# What the launcher gives the JVM for speed, for workers that do not go through it.
LAUNCHER_JVM = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,*.VectorArithmetic::*",
                "-XX:ProfileMaturityPercentage=0", "-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UseTransparentHugePages"]
PATIENCE_SECONDS = 600
RELEASED_COMMIT = "597003e"


class Failure(Exception):
    """A process that did not do its job, with the end of what it said."""


class Bench:
    def __init__(self, options, scratch):
        self.data = options.data.resolve()
        self.jdks = options.jdk
        self.quick = options.quick
        self.minutes = options.minutes
        self.peers = not options.no_peers
        self.given_release = options.released
        self.scratch = scratch
        self.results = HERE / ("target/quick" if self.quick else "results")

    @cached_property
    def released(self):
        """A built checkout of the released commit, or None if this run does not compare with it."""
        if not self.peers or self.quick and not self.given_release:
            return None
        root = (self.given_release or HERE / "target/released").resolve()
        if not self.given_release and not root.exists():
            archive = subprocess.run(["git", "archive", RELEASED_COMMIT], cwd=ROOT, capture_output=True)
            if archive.returncode:
                raise Failure(f"git has no commit {RELEASED_COMMIT} here; give --released")
            root.mkdir()
            subprocess.run(["tar", "-x"], cwd=root, input=archive.stdout, check=True)
        # Its own script builds the product and the benchmarks, where they are stale.
        subprocess.run([root / "benchmarks/run", "--help"], env={**environment(None), "PYTHON": sys.executable},
                       stdout=subprocess.DEVNULL, check=True)
        return root

    def size(self, full, quick):
        return quick if self.quick else full

    def directory(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def write(self, records):
        """A new JSON Lines file."""
        path = self.directory() / "records.jsonl"
        with path.open("w") as out:
            out.writelines(json.dumps(record) + "\n" for record in records)
        return path

    def platform(self):
        info = Path("/proc/cpuinfo")
        model = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
        jdk = subprocess.run([java_binary(), "--version"], capture_output=True, text=True, check=True).stdout
        arithmetic = re.search(r"\((.*)\)", self.tagstream("--version"))[1]
        processor = model[1] if model else platform.machine()
        return f"{processor}, {os.cpu_count()} cores; JDK {jdk.split()[1]}; {arithmetic}."

    def tagstream(self, *arguments, heap=None, out=subprocess.PIPE, root=ROOT):
        """Runs a command to its end, and gives its output."""
        done = subprocess.run(launcher(*arguments, root=root), stdout=out, stderr=subprocess.PIPE, encoding="utf-8",
                              env=environment(heap), timeout=PATIENCE_SECONDS)
        if done.returncode:
            raise Failure(f"tagstream {arguments[0]}: {done.stderr[-2000:]}")
        return done.stdout

    def train(self, file, settings):
        model = self.directory() / "model"
        self.tagstream("train", file, "--out", model, *set_options(settings))
        return model

    @contextmanager
    def server(self, command, heap=None):
        """Gives a server's address once it is ready."""
        with self._process(command, heap) as (_, read_line):
            yield re.fullmatch(r"ready: .* at (\S+)\n", read_line())[1]

    @contextmanager
    def worker(self, command):
        """Gives a function that runs one of a Java worker's commands."""
        with self._process(command) as (process, read_line):
            def call(name, **arguments):
                print(json.dumps({"command": name, **arguments}), file=process.stdin, flush=True)
                return json.loads(read_line())
            yield call

    @contextmanager
    def _process(self, command, heap=None):
        log = self.directory() / "log"
        with log.open("w") as errors:
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors,
                                       encoding="utf-8", env=environment(heap))

        def read_line():
            watchdog = threading.Timer(PATIENCE_SECONDS, process.kill)
            watchdog.start()
            try:
                line = process.stdout.readline()
            finally:
                watchdog.cancel()
            if not line:
                raise Failure(f"{' '.join(command)} has ended")
            return line

        try:
            yield process, read_line
        except Exception as failure:
            failure.add_note(f"{' '.join(command)} said:\n{log.read_text()[-2000:]}")
            raise
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def environment(heap):
    options = os.environ.get("JAVA_OPTS", "") + (f" -Xmx{heap}" if heap else "")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TAGSTREAM_")}
    return {**inherited, "JAVA_OPTS": options}


def assignments(settings):
    return [f"{name}={value}" for name, value in settings.items()]


def set_options(settings):
    return [f"--set={assignment}" for assignment in assignments(settings)]


def launcher(*arguments, root=ROOT):
    """The command for the launcher of the checkout at root."""
    return [str(root / "tagstream"), *map(str, arguments)]


def java_binary(home=None):
    home = home or os.environ.get("JAVA_HOME")
    return f"{home}/bin/java" if home else "java"


def java(main, *arguments, options=(), home=None, peers=False, root=ROOT):
    """The command for one of the benchmarks' classes, in the checkout at root."""
    built = root / "benchmarks/target"
    path = [built / "classes", root / "target/tagstream.jar", *([built / "peers/*"] if peers else [])]
    return [java_binary(home), "--add-modules=jdk.incubator.vector", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            *os.environ.get("JAVA_OPTS", "").split(), *options,
            "-cp", os.pathsep.join(map(str, path)), f"io.tagstream.{main}", *map(str, arguments)]


def live_heap(pid):
    """In megabytes."""
    jcmd = java_binary().removesuffix("java") + "jcmd"
    histogram = subprocess.run([jcmd, str(pid), "GC.class_histogram"], capture_output=True, text=True, check=True)
    return int(re.search(r"Total +\d+ +(\d+)", histogram.stdout)[1]) / 2**20
