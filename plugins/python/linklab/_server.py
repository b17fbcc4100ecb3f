"""The gRPC server, with go-plugin's handshake."""

from __future__ import annotations

import contextlib
import faulthandler
import functools
import os
import queue
import signal
import stat
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NoReturn

from . import _extractor, _learner
from ._describe import describe, name_of
from ._events import Events, failure_of
from ._job import Job, close_all, close_dropped
from ._params import with_params
from ._plugin import Learner, Plugin, Size
from ._reads import reads
from ._wire import Message, decode, encode

_PROTOCOL_VERSION = 1
_CLEANUP_SECONDS = 0.5
_PATHS_AT_ONCE = 500  # gRPC limits the size of a message
_IN_FOREGROUND = "LINKLAB_FOREGROUND" in os.environ  # under `linklab debug`, with the terminal


def serve(*plugins: type[Plugin]) -> NoReturn:
    """Answer linklab's calls on the plugins. It never returns."""
    service = _Service(plugins)
    if os.environ.get("LINKLAB_PLUGIN") != "1":
        sys.exit(f"This is a linklab plugin. Name it in a spec, or try `linklab plugin check python3 {sys.argv[0]}`.")
    faulthandler.enable(all_threads=False)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    socket = os.path.join(os.environ["PLUGIN_UNIX_SOCKET_DIR"], "plugin")
    service.listen(socket)
    if _IN_FOREGROUND:
        threading.Thread(target=_exit_with_host, daemon=True).start()
    else:
        print(f"1|{_PROTOCOL_VERSION}|unix|{socket}|grpc\n", end="", flush=True)  # in one write, so that none splits it
    # Plugins run in the main thread, where signals and multiprocessing work.
    try:
        while True:
            service.tasks.get()()
    except BaseException as end:
        print(failure_of(end), file=sys.stderr, flush=True)
        os._exit(end.code if isinstance(end, SystemExit) and isinstance(end.code, int) else 1)


class _Service:
    def __init__(self, plugins: tuple[type[Plugin], ...]) -> None:
        self.descriptions = [describe(plugin) for plugin in plugins]
        self.plugins = {name_of(plugin): plugin for plugin in plugins}
        self.tasks: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()

    def listen(self, socket: str) -> None:
        # A forked worker never uses gRPC, whose fork handlers would only print or hang.
        os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
        import grpc

        def handler(kind: Any, method: Callable[..., Any], request: str, reply: str) -> Any:
            return kind(method, functools.partial(decode, request), functools.partial(encode, reply))

        unary, stream = grpc.unary_unary_rpc_method_handler, grpc.unary_stream_rpc_method_handler
        handlers = {
            "Describe": handler(unary, self.describe, "DescribeRequest", "DescribeReply"),
            "Check": handler(unary, self.check, "CheckRequest", "CheckReply"),
        }
        for call in _extractor.CALLS:
            request = "FitRequest" if call == "Fit" else "Query"
            handlers[call] = handler(stream, functools.partial(self.stream, call), request, "Event")
        self.failed = grpc.StatusCode.UNKNOWN
        self.server = grpc.server(ThreadPoolExecutor(2))
        self.server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler("linklab.plugin.v1.Plugin", handlers)]
        )
        self.server.add_insecure_port(f"unix:{socket}")
        self.server.start()

    def describe(self, _: Message, context: Any) -> Message:
        list(self.run(lambda _: None, context))  # lets a cancelled call clean up first
        return {"plugins": self.descriptions}

    def check(self, request: Message, context: Any) -> Message:
        reply: Message = {}

        def work(_: Events) -> None:
            try:
                plugin = with_params(self.plugins[request["plugin"]], request["params"])
                reply["memory"] = plugin.estimate(Size(**request["size"])) if request["size"] else 0
            except ValueError as refusal:
                reply["refusal"] = str(refusal) or "the params are refused"

        list(self.run(work, context))
        return reply

    def stream(self, call: str, request: Message, context: Any) -> Iterator[Message]:
        def work(events: Events) -> None:
            plugin = self.plugins[request["call"]["plugin"]]
            calls = _learner.CALLS if issubclass(plugin, Learner) else _extractor.CALLS

            def report(event: Message) -> None:
                if "checkpoint" in event:  # it must not outlast a change to what was read for it
                    _report_reads(events)
                events.report(event)

            close_dropped()
            try:
                calls[call](Job(plugin, request, report))
            finally:
                _report_reads(events)

        return self.run(work, context)

    def run(self, work: Callable[[Events], None], context: Any) -> Iterator[Message]:
        """Have the main thread do the work, and give its events."""
        events, finished = Events(), threading.Event()

        def task() -> None:
            failure = ""
            try:
                with _debugging() if _IN_FOREGROUND else events.capturing():
                    work(events)
            except Exception as error:
                failure = failure_of(error)
                close_all()
            finished.set()
            events.queue.put(failure)

        if not context.add_callback(lambda: _interrupt_unless(finished)):
            return
        self.tasks.put(task)
        while not isinstance(event := events.queue.get(), str):
            yield event
        if event:
            context.abort(self.failed, event)


@contextlib.contextmanager
def _debugging() -> Iterator[None]:
    """Open the debugger where an exception was raised."""
    import bdb
    import pdb

    try:
        yield
    except Exception as error:
        if not isinstance(error, bdb.BdbQuit) and sys.stdin.isatty():
            print(failure_of(error), file=sys.stderr)
            pdb.post_mortem(error.__traceback__)
        raise


def _exit_with_host() -> None:
    """End with linklab, even if a script stands between the two."""
    with contextlib.suppress(OSError):  # such a script may have closed it
        lifeline = int(os.environ["LINKLAB_LIFELINE_FD"])
        if stat.S_ISFIFO(os.fstat(lifeline).st_mode) and not os.read(lifeline, 1):
            os._exit(1)


def _report_reads(events: Events) -> None:
    paths = [os.fsencode(path) for path in reads.take()]
    for start in range(0, len(paths), _PATHS_AT_ONCE):
        events.report({"read": paths[start : start + _PATHS_AT_ONCE]})


def _interrupt_unless(finished: threading.Event) -> None:
    """End the process of a cancelled call, by KeyboardInterrupt if Python code runs in time."""
    if finished.is_set():
        return
    threading.Timer(_CLEANUP_SECONDS, os._exit, [1]).start()
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
